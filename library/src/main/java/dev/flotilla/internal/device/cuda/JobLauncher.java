package dev.flotilla.internal.device.cuda;

import dev.flotilla.internal.data.Geometry;
import dev.flotilla.internal.data.Reduction;
import dev.flotilla.internal.device.Job;
import java.util.List;
import jcuda.driver.CUstream;

/** Packs jobs into a kernel's argument, as jobs.cuh reads them, and launches it as often as it takes to fit them all. */
final class JobLauncher {
    private static final int WORDS = 448;
    static final int ARGUMENT_WORDS = WORDS + Reduction.MAX_OPERANDS;

    /**
     * Blocks start in the grid's order, so with many layers all jobs advance together. That keeps a link busy both ways
     * when some jobs write to the host and others read from it. Long jobs get thicker layers, not more.
     */
    private static final int MAX_LAYERS = 256;

    private JobLauncher() {}

    static void launch(CudaFunction kernel, List<Double> weights, List<Job> jobs, CUstream stream) {
        for (int input = 0; input < weights.size(); input++) {
            kernel.set(WORDS + input, Double.doubleToRawLongBits(weights.get(input)));
        }
        int first = 0;
        int words = 0;
        for (int next = 0; next < jobs.size(); next++) {
            int needed = 1 + jobs.get(next).outputs().length + jobs.get(next).inputs().length;
            if (words + needed > WORDS) {
                launchTogether(kernel, jobs.subList(first, next), words, stream);
                first = next;
                words = 0;
            }
            words += needed;
        }
        launchTogether(kernel, jobs.subList(first, jobs.size()), words, stream);
    }

    private static void launchTogether(CudaFunction kernel, List<Job> jobs, int wordCount, CUstream stream) {
        long[] words = new long[wordCount];
        int next = jobs.size();
        long longest = 1;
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
            longest = Math.max(longest, job.bytes());
        }
        int blocks = (int) Math.ceilDiv(longest, BuiltIns.THREADS * BuiltIns.PACK_BYTES);
        int perLayer = Math.ceilDiv(blocks, MAX_LAYERS);
        var grid = new Geometry(perLayer, jobs.size(), Math.ceilDiv(blocks, perLayer), BuiltIns.THREADS, 1, 1, 0);
        kernel.set(0, words).launch(grid, stream);
    }

    private static long header(Job job, long first, long alignment) {
        long outputs = job.outputs().length;
        long inputs = job.inputs().length;
        return Math.toIntExact(job.bytes()) | first << 32 | outputs << 42 | inputs << 50 | alignment << 58;
    }
}
