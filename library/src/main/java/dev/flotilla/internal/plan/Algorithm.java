package dev.flotilla.internal.plan;

import dev.flotilla.internal.data.Bytes;
import java.util.List;

/** A way to carry out flows. Below, n is the number of ranks and S the bytes of one flow. */
public abstract sealed class Algorithm permits PeerOneShot, PeerSliced, StagedOneShot, StagedWaves, StagedPipeline {
    Algorithm() {}

    /** How the user is told of it. */
    public abstract String name();

    abstract void write(List<Flow> flows, PlanBuilder plan);

    public final Plan plan(Exchange exchange, Topology topology) {
        var builder = new PlanBuilder(topology, exchange.elementBytes());
        write(exchange.flows(topology.ranks()), builder);
        return builder.build();
    }

    /**
     * An algorithm, and why it suits an exchange.
     *
     * @param staged whether any of the data passes through host memory
     */
    public record Choice(Algorithm algorithm, boolean staged, String reason) {}

    /** Chooses by size and topology alone, so that both sides of a node come to the same answer. */
    public static Choice choose(Exchange exchange, Topology topology) {
        List<Flow> flows = exchange.flows(topology.ranks());
        if (flows.stream().allMatch(flow -> topology.areAllPeers(flow.ranks()))) {
            if (flows.size() == 1 && PeerSliced.suits(flows.getFirst(), exchange.elementBytes(), topology)) {
                return new Choice(new PeerSliced(), false, "the reduction is large enough to share among the GPUs");
            }
            return new Choice(new PeerOneShot(), false, "a kernel can read and write all the ranks involved");
        }
        if (!topology.pinned()) {
            return new Choice(new StagedPipeline(), true, "host memory could not be pinned, so kernels can't use it");
        }
        if (StagedOneShot.suits(flows, exchange.elementBytes(), topology)) {
            String limit = Bytes.format(StagedOneShot.maxTrafficBytes(topology));
            return new Choice(new StagedOneShot(), true, "at most " + limit + " has to move, so latency matters most");
        }
        return StagedWaves.suits(flows, exchange.elementBytes(), topology)
                ? new Choice(
                        new StagedWaves(), true, "it has many short runs, which kernels move sooner than copy engines")
                : new Choice(new StagedPipeline(), true, "it is too large for one shot, so bandwidth matters most");
    }
}
