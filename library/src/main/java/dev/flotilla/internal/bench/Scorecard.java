package dev.flotilla.internal.bench;

import dev.flotilla.error.FlotillaException;
import dev.flotilla.internal.platform.WarmUp;
import dev.flotilla.internal.table.Tablesaw;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Arrays;
import tech.tablesaw.api.DoubleColumn;
import tech.tablesaw.api.StringColumn;
import tech.tablesaw.api.Table;

/** Flotilla's times beside those of a peer or a limit. A speed of 2 means half the time. */
final class Scorecard {
    private static final Duration WARM_UP = Duration.ofMillis(150);
    private static final long MEASURE_NANOS = 50_000_000;
    private static final int MIN_RUNS = 7;
    private static final int MAX_RUNS = 2001;

    private final StringColumn work = StringColumn.create("work");
    private final DoubleColumn ours = DoubleColumn.create("Flotilla (us)");
    private final StringColumn rival = StringColumn.create("against");
    private final DoubleColumn theirs = DoubleColumn.create("its time (us)");
    private final DoubleColumn speed = DoubleColumn.create("speed");

    /** The median time of some work that waits for its own end, in seconds, once Java has compiled it. */
    static double time(Runnable task) {
        WarmUp.repeat(task, WARM_UP);
        long[] nanos = new long[MAX_RUNS];
        int runs = 0;
        for (long total = 0; runs < MIN_RUNS || (runs < MAX_RUNS && total < MEASURE_NANOS); runs++) {
            long start = System.nanoTime();
            task.run();
            nanos[runs] = System.nanoTime() - start;
            total += nanos[runs];
        }
        Arrays.sort(nanos, 0, runs);
        return (double) nanos[runs / 2] * 1e-9;
    }

    static void check(boolean right, String what) {
        if (!right) {
            throw new FlotillaException("The benchmark stopped, because " + what + " gave a wrong result.");
        }
    }

    void add(String what, double seconds, String against, double rivalSeconds) {
        work.append(what);
        ours.append(rounded(seconds * 1e6, 4));
        rival.append(against);
        theirs.append(rounded(rivalSeconds * 1e6, 4));
        speed.append(rounded(rivalSeconds / seconds, 3));
    }

    Table table(String title) {
        return Tablesaw.newTable(title).addColumns(work, ours, rival, theirs, speed);
    }

    private static double rounded(double value, int digits) {
        return BigDecimal.valueOf(value).round(new MathContext(digits)).doubleValue();
    }
}
