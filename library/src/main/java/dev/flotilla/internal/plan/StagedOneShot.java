package dev.flotilla.internal.plan;

import dev.flotilla.internal.data.Bytes;
import java.util.List;

/**
 * Two rounds of kernels and no copy engine: every source is written to pinned host memory, and then every target reads
 * or reduces what it needs straight from there.
 *
 * <p>An all-reduce sends nS down and n(n-1)S up. That is n/2 times the pipeline's uploads, in half its rounds and with
 * no change of engine, so it wins for small messages.
 */
final class StagedOneShot extends Algorithm {
    /** On one device another round costs only a launch. On several it costs events too, and takes more bytes to pay. */
    static long maxTrafficBytes(Topology topology) {
        return topology.deviceCount() == 1 ? 512 * Bytes.KIB : 2 * Bytes.MIB;
    }

    static boolean suits(List<Flow> flows, int elementBytes, Topology topology) {
        long traffic = flows.stream()
                .mapToLong(flow -> Bytes.roundUp(flow.count() * elementBytes, PlanBuilder.ALIGNMENT)
                        * flow.sources().size()
                        * flow.targets().size())
                .sum();
        return traffic <= maxTrafficBytes(topology) && Rounds.fit(flows, elementBytes, topology);
    }

    @Override
    public String name() {
        return "one-shot through host memory";
    }

    @Override
    void write(List<Flow> flows, PlanBuilder plan) {
        var rounds = new Rounds(plan);
        flows.forEach(flow -> rounds.send(0, flow));
        rounds.issue();
    }
}
