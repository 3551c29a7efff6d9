package dev.flotilla.internal.plan;

import dev.flotilla.internal.data.Bytes;
import dev.flotilla.internal.plan.Flow.End;
import java.util.List;

/**
 * Flows cut into a few waves, which follow each other through {@link Rounds} of kernels. One kernel writes a wave to the
 * host while it reads the wave before, so both directions of a link are busy with no events between them.
 *
 * <p>An all-reduce sends nS down and 2(n-1)S up, as the pipeline does, but in a handful of launches. The copy engines
 * are a little faster on long runs and pause after each, so this wins where a device would give them many short ones.
 */
final class StagedWaves extends Algorithm {
    /** The most that a rank may send or receive. Beyond it, the pipeline's runs are long enough. */
    private static final long MAX_RANK_BYTES = 2 * Bytes.MIB;

    /** What one more round on one device costs, in bytes that could have crossed its link. */
    private static final double ROUND_OVERHEAD_BYTES = 768 * 1024;

    /** A job costs the same to issue whatever its length, so with many ranks there are fewer waves and slices. */
    private static final long MIN_PART_BYTES = 16 * Bytes.KIB;

    static boolean suits(List<Flow> flows, int elementBytes, Topology topology) {
        // With one rank to a device, copies and a single reduction already give each copy engine one run a wave.
        boolean manyRunsToADevice = topology.mostRanksOnADevice() > 1
                || flows.stream().filter(Flow::reduces).count() > 1;
        // Rounds don't use a peer link between two devices, and the pipeline does.
        return manyRunsToADevice
                && !topology.linksDevices()
                && mostForARank(flows, topology.ranks()) * elementBytes <= MAX_RANK_BYTES
                && Rounds.fit(flows, elementBytes, topology);
    }

    @Override
    public String name() {
        return "waves of kernels through host memory";
    }

    @Override
    void write(List<Flow> flows, PlanBuilder plan) {
        var rounds = new Rounds(plan);
        int waves = waveCount(flows, plan);
        for (int wave = 0; wave < waves; wave++) {
            for (Flow flow : flows) {
                long length = plan.shareOf(flow, waves);
                if (wave * length < flow.count()) {
                    send(wave, flow.part(wave * length, length), rounds, plan);
                }
            }
        }
        rounds.issue();
    }

    /** Of a reduction with many sources, groups of targets do a slice each. With two, that would save no bytes. */
    private static void send(int wave, Flow flow, Rounds rounds, PlanBuilder plan) {
        int groups = rounds.groupsOf(flow).size();
        if (groups == 1 || flow.sources().size() <= 2) {
            rounds.send(wave, flow);
            return;
        }
        long slice = plan.shareOf(flow, atMost(groups, plan.bytesOf(flow)));
        for (int owner = 0; owner * slice < flow.count(); owner++) {
            rounds.sendThrough(owner, wave, flow.part(owner * slice, slice));
        }
    }

    /**
     * With T bytes in w waves, the first goes down alone, which costs T/w, and the rounds cost w times their overhead.
     * The sum is least where the two are equal. More devices divide the first, and multiply the second.
     */
    private static int waveCount(List<Flow> flows, PlanBuilder plan) {
        long total = flows.stream()
                .mapToLong(flow -> plan.bytesOf(flow) * flow.sources().size())
                .sum();
        double best = Math.sqrt((double) total / ROUND_OVERHEAD_BYTES);
        long longest = flows.stream().mapToLong(plan::bytesOf).max().orElse(0);
        return atMost((int) Math.ceil(best / plan.topology().deviceCount()), longest);
    }

    /** So many parts of some bytes, or fewer if they would be too short. */
    private static int atMost(int parts, long bytes) {
        return Math.clamp(bytes / MIN_PART_BYTES, 1, parts);
    }

    /** The most elements that one rank sends, or that one receives. */
    private static long mostForARank(List<Flow> flows, int ranks) {
        long[] sent = new long[ranks];
        long[] received = new long[ranks];
        long most = 0;
        for (Flow flow : flows) {
            for (End source : flow.sources()) {
                sent[source.rank()] += flow.count();
                most = Math.max(most, sent[source.rank()]);
            }
            for (End target : flow.targets()) {
                received[target.rank()] += flow.count();
                most = Math.max(most, received[target.rank()]);
            }
        }
        return most;
    }
}
