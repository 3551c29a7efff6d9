package dev.flotilla.internal.platform;

import java.time.Duration;

/** Java compiles code only once it has run some thousand times, and in the background. Before that, a timing misleads. */
public final class WarmUp {
    private WarmUp() {}

    public static void repeat(Runnable task, Duration duration) {
        for (long start = System.nanoTime(); System.nanoTime() - start < duration.toNanos(); ) {
            task.run();
        }
    }
}
