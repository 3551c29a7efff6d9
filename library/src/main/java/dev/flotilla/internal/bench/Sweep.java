package dev.flotilla.internal.bench;

import dev.flotilla.error.FlotillaException;
import dev.flotilla.internal.data.Bytes;
import dev.flotilla.internal.display.Output;
import dev.flotilla.internal.display.Progress;
import dev.flotilla.internal.fleet.Crew;
import dev.flotilla.internal.fleet.Patience;
import dev.flotilla.internal.fleet.Routing;
import dev.flotilla.internal.fleet.Seating;
import dev.flotilla.internal.fleet.Words;
import dev.flotilla.internal.platform.WarmUp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs the cases on each transport. */
final class Sweep {
    private static final List<Routing> TRANSPORTS = List.of(Routing.PEER, Routing.STAGED, Routing.NCCL);
    private static final Duration WARM_UP = Duration.ofSeconds(2);

    private Sweep() {}

    /** One case on one transport. As in nccl-tests, an all-to-all has no form in place. */
    record Row(Routing transport, Case of, Case.Timing outOfPlace, Optional<Case.Timing> inPlace) {}

    static List<Row> run(SweepOptions options) {
        Case.Effort effort = options.effort();
        List<Routing> asked = options.transports();
        // Bad flags are refused before any device starts.
        options.cases(options.ranks() == 0 ? Long.SIZE : options.ranks());
        Seating seating = seat(options);
        List<Case> cases = options.cases(seating.ranks());
        var crews = new ArrayList<Crew>();
        try {
            for (Routing transport : asked.size() == 1 ? asked : TRANSPORTS) {
                open(seating, transport, asked.size() == 1).ifPresent(crews::add);
            }
            return measure(crews, cases, effort);
        } finally {
            crews.forEach(Crew::close);
        }
    }

    private static Seating seat(SweepOptions options) {
        Seating found =
                options.host ? Seating.onHost(options.ranks(), false) : Seating.anywhere(options.ranks(), false);
        int ranks = options.ranks() == 0 ? Math.max(2, found.ranks()) : options.ranks();
        Seating seating = Seating.spread(found.source(), found.cards(), ranks);
        if (seating.cards().size() < ranks) {
            Output.notice("These are %d virtual ranks that share %s, so the figures are not those of separate cards."
                    .formatted(
                            ranks,
                            seating.isOnHost()
                                    ? "the CPU"
                                    : Words.count(seating.cards().size(), "GPU")));
        }
        return options.contextPerRank ? seating.withContexts(ranks) : seating;
    }

    private static Optional<Crew> open(Seating seating, Routing transport, boolean required) {
        try {
            return Optional.of(Crew.open(seating, transport, Patience.DEFAULT, Crew.NO_LIMIT));
        } catch (FlotillaException e) {
            if (required || transport == Routing.STAGED || e.getCause() instanceof InterruptedException) {
                throw e;
            }
            Output.notice(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
            return Optional.empty();
        }
    }

    private static List<Row> measure(List<Crew> crews, List<Case> cases, Case.Effort effort) {
        var rows = new ArrayList<Row>();
        try (var progress = Progress.start("Benchmark", (long) crews.size() * cases.size())) {
            if (effort.warmUps() > 0) {
                progress.status("warming up");
                warmUp(crews, cases.getFirst());
            }
            for (Crew crew : crews) {
                Routing transport = crew.wiring().routing();
                for (Case each : cases) {
                    progress.status(transport + " " + each.operation().label() + " " + Bytes.format(each.bytes()));
                    rows.add(new Row(
                            transport,
                            each,
                            each.measure(crew, false, effort),
                            each.operation() == Operation.ALLTOALL
                                    ? Optional.empty()
                                    : Optional.of(each.measure(crew, true, effort))));
                    progress.advance(1);
                }
            }
        }
        return rows;
    }

    /** All transports take turns before any is timed, or the one that goes first would seem the slowest. */
    private static void warmUp(List<Crew> crews, Case first) {
        Case small = Case.ofSize(first.operation(), first.type(), first.op(), first.root(), first.ranks(), 16 << 10);
        var turn = new Case.Effort(0, Math.ceilDiv(64, first.ranks()), 0);
        WarmUp.repeat(() -> crews.forEach(crew -> small.measure(crew, false, turn)), WARM_UP);
    }
}
