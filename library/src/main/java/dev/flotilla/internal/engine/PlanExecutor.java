package dev.flotilla.internal.engine;

import dev.flotilla.internal.data.Bytes;
import dev.flotilla.internal.device.Event;
import dev.flotilla.internal.device.Job;
import dev.flotilla.internal.plan.Exchange;
import dev.flotilla.internal.plan.Lane;
import dev.flotilla.internal.plan.Place;
import dev.flotilla.internal.plan.Plan;
import dev.flotilla.internal.plan.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Issues the steps of any plan to any devices. */
final class PlanExecutor {
    /** How far we run ahead of the devices. Much further, and the driver would block us where no one can see why. */
    private static final int MAX_UNCONFIRMED_SIGNALS = 256;

    private final Workspace workspace;
    private final Waiter waiter;
    private final Dashboard dashboard;
    private final Deque<Unconfirmed> unconfirmed = new ArrayDeque<>();

    PlanExecutor(Workspace workspace, Waiter waiter, Dashboard dashboard) {
        this.workspace = workspace;
        this.waiter = waiter;
        this.dashboard = dashboard;
    }

    /** Queues a plan on the ranks' arrays at these addresses. */
    void run(Team team, Exchange exchange, Plan plan, long[] inputs, long[] outputs) {
        var run = new Run(team, exchange, plan, inputs, outputs);
        for (int rank = 0; rank < team.ranks().size(); rank++) {
            team.rank(rank).moveTo(team.laneOf(rank, Lane.Role.MAIN));
        }
        for (int index = 0; index < plan.steps().size(); index++) {
            run.issue(index);
        }
        team.settleIfInline();
    }

    /** Describes the earliest step that has not finished. All that it waits for has, so it is the one that is stuck. */
    String firstUnfinishedStep() {
        while (!unconfirmed.isEmpty() && unconfirmed.getFirst().event.isDone()) {
            confirmOldest();
        }
        return unconfirmed.isEmpty() ? "" : unconfirmed.getFirst().run.describeUpTo(unconfirmed.getFirst().index);
    }

    private void confirmOldest() {
        Unconfirmed oldest = unconfirmed.removeFirst();
        oldest.run.events[oldest.number] = null;
        oldest.site.giveBack(oldest.event);
        dashboard.advance();
    }

    private boolean hasRoom() {
        if (unconfirmed.size() >= MAX_UNCONFIRMED_SIGNALS
                && unconfirmed.getFirst().event.isDone()) {
            confirmOldest();
        }
        return unconfirmed.size() < MAX_UNCONFIRMED_SIGNALS;
    }

    private record Unconfirmed(Run run, int index, int number, Site site, Event event) {}

    /** One execution of a plan, in which its places have addresses. */
    private final class Run {
        private final Team team;
        private final Exchange exchange;
        private final Plan plan;
        private final long[] inputs;
        private final long[] outputs;
        private final long staging;
        private final long[] scratch;

        /** By number. One that is known to be done is null, and needs no wait. */
        private final @Nullable Event[] events;

        Run(Team team, Exchange exchange, Plan plan, long[] inputs, long[] outputs) {
            this.team = team;
            this.exchange = exchange;
            this.plan = plan;
            this.inputs = inputs;
            this.outputs = outputs;
            this.events = new Event[plan.events()];
            this.staging = plan.staged() ? workspace.claim(team).address() : 0;
            this.scratch = new long[team.sites().size()];
            for (int device = 0; plan.scratchBytes() > 0 && device < scratch.length; device++) {
                scratch[device] = workspace.scratch(team.sites().get(device), plan.scratchBytes());
            }
        }

        void issue(int index) {
            Step step = plan.steps().get(index);
            Track track = team.lane(step.lane());
            switch (step) {
                case Step.Upload(var _, var to, var from, long bytes) ->
                    track.use().upload(address(to), address(from), bytes);
                case Step.Download(var _, var to, var from, long bytes) ->
                    track.use().download(address(to), address(from), bytes);
                case Step.Kernel kernel -> launch(kernel, track);
                case Step.Signal(var _, int number) -> signal(index, number, track);
                case Step.Wait(var _, int number) -> {
                    Event event = events[number];
                    if (event != null) {
                        track.use().await(event);
                    }
                }
            }
        }

        private void launch(Step.Kernel kernel, Track track) {
            var jobs = new ArrayList<Job>(kernel.jobs().size());
            for (Step.Job job : kernel.jobs()) {
                long[] from = seenBy(track, job.inputs());
                long[] to = seenBy(track, job.outputs());
                // In place, a rank's own part of a copy is already where it belongs.
                long[] needed = from.length == 1 ? without(from[0], to) : to;
                if (needed.length > 0) {
                    jobs.add(new Job(needed, from, job.bytes()));
                }
            }
            if (!jobs.isEmpty()) {
                track.useFor(Dashboard.COLLECTIVE).run(exchange.reduction(), jobs, kernel.staged());
            }
        }

        private static long[] without(long address, long[] addresses) {
            int kept = 0;
            for (long other : addresses) {
                if (other != address) {
                    addresses[kept++] = other;
                }
            }
            return kept == addresses.length ? addresses : Arrays.copyOf(addresses, kept);
        }

        private void signal(int index, int number, Track track) {
            waiter.until(PlanExecutor.this::hasRoom);
            Event event = track.site().takeEvent();
            track.use().record(event);
            events[number] = event;
            unconfirmed.addLast(new Unconfirmed(this, index, number, track.site(), event));
        }

        private long[] seenBy(Track track, List<Place> places) {
            long[] addresses = new long[places.size()];
            for (int i = 0; i < addresses.length; i++) {
                addresses[i] = seenBy(track, places.get(i));
            }
            return addresses;
        }

        private long seenBy(Track track, Place place) {
            return place.space() == Place.Space.STAGING ? track.site().onDevice(address(place)) : address(place);
        }

        private long address(Place place) {
            return place.offset()
                    + switch (place.space()) {
                        case INPUT -> inputs[place.rank()];
                        case OUTPUT -> outputs[place.rank()];
                        case SCRATCH -> scratch[team.topology().deviceOf(place.rank())];
                        case STAGING -> staging;
                    };
        }

        /** Describes the step before a signal, which is the one that it signals. */
        String describeUpTo(int signal) {
            Lane lane = plan.steps().get(signal).lane();
            int rank = team.topology().devices().indexOf(lane.device());
            Step step = plan.steps().get(Math.max(0, signal - 1));
            String what = switch (step.lane().equals(lane) ? step : plan.steps().get(signal)) {
                case Step.Upload upload -> "rank " + upload.to().rank() + " uploading " + Bytes.format(upload.bytes());
                case Step.Download download ->
                    "rank " + download.from().rank() + " downloading " + Bytes.format(download.bytes());
                case Step.Kernel kernel -> "rank " + rank + " " + describe(kernel.jobs());
                case Step.Signal _, Step.Wait _ -> "rank " + rank + " finishing its earlier work";
            };
            return "step %d of %d of %s, %s"
                    .formatted(
                            Math.max(1, signal),
                            plan.steps().size(),
                            exchange.pattern().label(),
                            what);
        }

        private static String describe(List<Step.Job> jobs) {
            int inputs =
                    jobs.stream().mapToInt(job -> job.inputs().size()).max().orElseThrow();
            return inputs > 1
                    ? "reducing " + inputs + " inputs"
                    : "copying to rank " + jobs.getLast().outputs().getLast().rank();
        }
    }
}
