package dev.flotilla.internal.plan;

import java.util.List;

/** One thing that a lane does. */
public sealed interface Step {
    Lane lane();

    /** Takes a run of bytes to every output: a copy of the one input, or the fold of all inputs in order. */
    record Job(List<Place> outputs, List<Place> inputs, long bytes) {
        static Job copy(Place to, Place from, long bytes) {
            return new Job(List.of(to), List.of(from), bytes);
        }
    }

    /** The copy engine takes a run from staging to the lane's device. */
    record Upload(Lane lane, Place to, Place from, long bytes) implements Step {}

    /** The copy engine takes a run from the lane's device to staging. */
    record Download(Lane lane, Place to, Place from, long bytes) implements Step {}

    /** One kernel does jobs that don't depend on each other. If any uses the staging memory, that must be pinned. */
    record Kernel(Lane lane, List<Job> jobs, boolean staged) implements Step {}

    /** Marks this point of the lane. A plan signals each event once. */
    record Signal(Lane lane, int event) implements Step {}

    /** Holds the lane until the event is reached. It always comes after that event's signal. */
    record Wait(Lane lane, int event) implements Step {}
}
