package dev.flotilla.internal.device.cuda;

import dev.flotilla.internal.data.Geometry;
import dev.flotilla.internal.data.Reduction;
import dev.flotilla.internal.device.Job;
import java.util.List;
import jcuda.driver.CUstream;

/** Packs jobs into a kernel's argument, as jobs.cuh reads them, and launches it as often as it takes to fit them all. */
record JobLauncher(CudaFunction kernel, boolean usesHost, CUstream stream) {
    private static final int WORDS = 447;
    static final int ARGUMENT_WORDS = 1 + WORDS + Reduction.MAX_OPERANDS;

    private static final int TILE_BYTES = BuiltIns.THREADS * BuiltIns.PACK_BYTES;

    /**
     * Enough to fill a PCIe link. With more, the requests to read queue behind the writes. It is prime, so that each block
     * goes round all jobs, and the two directions keep pace.
     */
    private static final int MAX_BLOCKS_ON_HOST = 97;

    void launch(List<Double> weights, List<Job> jobs) {
        for (int input = 0; input < weights.size(); input++) {
            kernel.set(1 + WORDS + input, Double.doubleToRawLongBits(weights.get(input)));
        }
        int first = 0;
        int words = 0;
        for (int next = 0; next < jobs.size(); next++) {
            int needed = 1 + jobs.get(next).outputs().length + jobs.get(next).inputs().length;
            if (words + needed > WORDS) {
                launchTogether(jobs.subList(first, next), words);
                first = next;
                words = 0;
            }
            words += needed;
        }
        launchTogether(jobs.subList(first, jobs.size()), words);
    }

    private void launchTogether(List<Job> jobs, int wordCount) {
        long[] words = new long[wordCount];
        int next = jobs.size();
        long tilesEach = 0;
        long tiles = 0;
        for (int index = 0; index < jobs.size(); index++) {
            Job job = jobs.get(index);
            int first = next;
            long addressBits = BuiltIns.PACK_BYTES;
            for (long address : job.outputs()) {
                words[next++] = address;
                addressBits |= address;
            }
            for (long address : job.inputs()) {
                words[next++] = address;
                addressBits |= address;
            }
            words[index] = header(job, first, Long.lowestOneBit(addressBits));
            long own = Math.ceilDiv(job.bytes(), TILE_BYTES);
            tilesEach = Math.max(tilesEach, own);
            tiles += own;
        }
        int blocks = Math.clamp(tiles, 1, usesHost ? MAX_BLOCKS_ON_HOST : Integer.MAX_VALUE);
        kernel.set(0, jobs.size() | (usesHost ? 1L << 16 : 0) | tilesEach << 32)
                .set(1, words)
                .launch(Geometry.linear(blocks, BuiltIns.THREADS), stream);
    }

    private static long header(Job job, long first, long alignment) {
        long outputs = job.outputs().length;
        long inputs = job.inputs().length;
        return Math.toIntExact(job.bytes()) | first << 32 | outputs << 42 | inputs << 50 | alignment << 58;
    }
}
