package dev.flotilla.internal.device;

/**
 * Takes a run of bytes to every output: a copy of the one input, or the fold of all inputs, element by element. An
 * output may be exactly one of the inputs.
 */
@SuppressWarnings("ArrayRecordComponent") // Collectives are a hot path, and jobs are never compared.
public record Job(long[] outputs, long[] inputs, long bytes) {
    public boolean copies() {
        return inputs.length == 1;
    }
}
