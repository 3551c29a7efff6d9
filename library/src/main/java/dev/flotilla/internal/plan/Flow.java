package dev.flotilla.internal.plan;

import java.util.List;

/**
 * A run of elements that reaches every target: a copy of the one source, or the reduction of all sources in order. A
 * target may be the same memory as its own rank's source in this flow, and overlaps nothing else.
 */
public record Flow(List<End> sources, List<End> targets, long count) {
    /** Where a flow starts in a rank's input, or ends in its output, in elements. */
    public record End(int rank, long offset) {
        End plus(long elements) {
            return new End(rank, offset + elements);
        }
    }

    public static Flow copy(End source, End target, long count) {
        return new Flow(List.of(source), List.of(target), count);
    }

    public boolean reduces() {
        return sources.size() > 1;
    }

    /** The part that starts {@code from} elements in, and has at most {@code limit} of them. */
    Flow part(long from, long limit) {
        return new Flow(shift(sources, from), shift(targets, from), Math.min(limit, count - from));
    }

    /** The ranks that take part, as a bit for each. */
    long ranks() {
        long mask = 0;
        for (End source : sources) {
            mask |= 1L << source.rank();
        }
        for (End target : targets) {
            mask |= 1L << target.rank();
        }
        return mask;
    }

    private static List<End> shift(List<End> ends, long elements) {
        return ends.stream().map(end -> end.plus(elements)).toList();
    }
}
