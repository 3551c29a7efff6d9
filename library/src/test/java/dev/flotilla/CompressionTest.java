package dev.flotilla;

import static dev.flotilla.CompressionContract.FORMATS;
import static dev.flotilla.CompressionContract.inputs;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flotilla.internal.device.simulated.SimulatedMachine;
import dev.flotilla.tensor.Gradients;
import dev.flotilla.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CompressionTest {
    private static final float MAX = Float.MAX_VALUE;

    @ParameterizedTest
    @CsvSource({"HOST, 2", "HOST, 3", "HOST_CONTEXT_PER_RANK, 5", "GPU, 2", "GPU, 3", "GPU_CONTEXT_PER_RANK, 5"})
    void everyRankGetsTheSameBitsWithinTheBound(Backends backend, int ranks) {
        try (Fleet fleet = backend.open(ranks)) {
            new CompressionContract(fleet).checkAll(IntStream.range(0, ranks).toArray());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HOST", "GPU"})
    void anyLengthWorksOnAnyRanks(Backends backend) {
        try (Fleet fleet = backend.open(64)) {
            var contract = new CompressionContract(fleet);
            for (int length : new int[] {0, 1, 3, 255, 256, 257, 2049}) {
                Compression format = FORMATS.get(length % 3);
                contract.check(format, Op.SUM, inputs(64, length, length), 5, 63);
                contract.check(
                        format,
                        Op.SUM,
                        inputs(64, length, length),
                        IntStream.range(1, 64).toArray());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GPU", "GPU_CONTEXT_PER_RANK"})
    void aGpuGivesTheBitsOfTheHost(Backends backend) {
        try (Fleet fleet = backend.open(3)) {
            assertBitsOfTheHost(fleet, 100_003, DType.F32, DType.F16, DType.BF16);
        }
    }

    @Test
    void theCudaKernelsGiveTheBitsOfTheirTwins() {
        try (var machine = new SimulatedMachine(3, 1).withoutJavaKernels().linkBoth(0, 1, SimulatedMachine.Link.WORKS);
                Fleet fleet = machine.builder().ranks(8).open()) {
            assertBitsOfTheHost(fleet, 9500, DType.F32);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HOST", "GPU"})
    void finiteElementsNeverGiveAnInfinity(Backends backend) {
        float[][] terms = {{MAX, MAX, -MAX, 70_000}, {MAX, MAX, -MAX, 70_000}, {MAX, -MAX, 0, 70_000}};
        try (Fleet fleet = backend.open(3)) {
            for (Compression format : FORMATS) {
                float[] sums = fleet.perRank(rank -> terms[rank])
                        .allReduce(Op.SUM, format)
                        .merge();
                float[] means = fleet.perRank(rank -> terms[rank])
                        .allReduce(Op.AVG, format)
                        .merge();
                var halves = fleet.replicate(DType.F16, new float[] {60_000, -60_000});

                assertThat(List.of(sums[0], sums[1], -sums[2], means[0])).allMatch(x -> x > 0.99 * MAX && x <= MAX);
                assertThat(halves.allReduce(Op.SUM, format).merge()).containsExactly(65_504, -65_504);
            }
            assertThat(fleet.replicate(new float[] {1 << 20, -96})
                            .allReduce(Op.SUM, Compression.F16)
                            .merge())
                    .containsExactly(3 << 20, -288);
        }
    }

    /** In BF16, 256 + 1 is 256, and in F16, 2048 + 1 is 2048. */
    @ParameterizedTest
    @EnumSource(names = {"HOST", "GPU"})
    void theSumIsFormedInSinglePrecision(Backends backend) {
        try (Fleet fleet = backend.open(3)) {
            var small = fleet.perRank(rank -> new float[] {rank == 0 ? 256 : 1});
            var large = fleet.perRank(rank -> new float[] {rank == 0 ? 2048 : 1});

            assertThat(small.allReduce(Op.SUM, Compression.BF16).merge()).containsExactly(258);
            assertThat(large.allReduce(Op.SUM, Compression.F16).merge()).containsExactly(2050);
            assertThat(fleet.lastRoute().collective()).isEqualTo("allReduce as F16");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HOST", "GPU"})
    void aWeightedMeanLeavesOutTheRanksWithoutWeight(Backends backend) {
        List<float[]> inputs = inputs(4, 50_001, 3);
        Arrays.fill(inputs.get(1), Float.NaN);
        try (Fleet fleet = backend.open(4)) {
            RankValue weights = fleet.value(rank -> List.of(1, 0, 3, 4).get(rank));
            for (Compression format : FORMATS) {
                var all = fleet.perRank(inputs::get).allReduceWeighted(weights, format);
                var some = fleet.perRank(inputs::get).onRanks(0, 2).allReduceWeighted(weights, format);

                CompressionContract.assertWithinBound(
                        all.merge(), format, inputs, new double[] {0.125, 0, 0.375, 0.5}, 4);
                CompressionContract.assertWithinBound(
                        some.shard(2), format, inputs, new double[] {0.25, 0, 0.75, 0}, 2);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HOST", "GPU"})
    void aTensorsCopiesAreAddedIntoAReplicatedOne(Backends backend) {
        try (Fleet fleet = backend.open(2)) {
            Tensor copies = Tensor.of(fleet.perRank(rank -> new float[] {9, 1, 2, 3, 4, 5, 6 + 10 * rank}));
            Tensor unaligned = copies.slice(0, 1, 7).reshape(2, 3);
            Tensor total = unaligned.allReduce(Op.SUM, Compression.BF16);

            assertThat(total.shape()).containsExactly(2, 3);
            assertThat(total.placement().isReplicated()).isTrue();
            assertThat(total.toFloats()).containsExactly(2, 4, 6, 8, 10, 22);
            assertThat(unaligned.t().allReduce(Op.MAX).toFloats()).containsExactly(1, 4, 2, 5, 3, 16);
            assertThatThrownBy(() -> total.split(0).allReduce(Op.SUM)).hasMessageContaining("use sum(0)");
            assertThatThrownBy(() -> Gradients.of(() -> total.allReduce(Op.SUM).sum(), total))
                    .hasMessageContaining("allReduce has no gradient");
        }
    }

    @ParameterizedTest
    @EnumSource(Backends.class)
    void aRecordedStepHasTheBitsOfTheCodeItself(Backends backend) {
        List<float[]> inputs = inputs(4, 100_003, 4);
        try (Fleet fleet =
                backend.builder().ranks(4).transport(Transport.STAGED).open()) {
            Consumer<DeviceArray<float[]>> round = x -> x.onRanks(1, 2, 3)
                    .allReduce(Op.AVG, Compression.F16)
                    .onRanks(0, 1)
                    .allReduce(Op.SUM, Compression.I8)
                    .send(0, 3)
                    .onRanks(2, 3)
                    .reduce(Op.AVG, 1);
            var direct = fleet.perRank(inputs::get);
            var replayed = fleet.perRank(inputs::get);
            IntStream.range(0, 3).forEach(_ -> round.accept(direct));
            fleet.record(() -> round.accept(replayed)).run(3);

            IntStream.range(0, 4)
                    .forEach(rank -> assertThat(replayed.shard(rank))
                            .isEqualTo(direct.shard(rank))
                            .isNotEqualTo(inputs.get(rank)));
        }
    }

    /** Of 4 MiB on each rank, two ranks send each other all of the packed array, and four send a quarter twice. */
    @ParameterizedTest
    @CsvSource({"2, BF16, 2 MiB", "2, I8, 1.016 MiB", "4, F16, 1.008 MiB"})
    void onlyThePackedBytesCrossALink(int ranks, Compression format, String bytes) {
        try (Fleet fleet = Fleet.host(ranks)) {
            Tensor total = Tensor.of(fleet.zeros(DType.F32, 1 << 20)).allReduce(Op.SUM, format);

            assertThat(total.explain()).contains("allReduce as " + format, "rank 0 -> rank 1: " + bytes);
        }
    }

    @Tag("large")
    @ParameterizedTest
    @CsvSource({"HOST, 2", "HOST, 3", "GPU, 2", "GPU, 3"})
    void aLongArrayGoesInPieces(Backends backend, int ranks) {
        long length = 4 * (1 << 22) + 1001;
        try (Fleet fleet = backend.open(ranks);
                var x = fleet.zeros(DType.F32, length)) {
            x.assign("i % 61 + a", fleet.rank()).allReduce(Op.SUM, Compression.BF16);
            x.assign("x - a * (i % 61)", ranks);

            assertThat(List.of(x.min(), x.max())).containsOnly(ranks * (ranks - 1) / 2.0);
            assertThat(fleet.usedBytes(0)).isEqualTo(4 * length);
        }
    }

    @Test
    void aPieceIsPackedBeforeTheOneAheadOfItIsUnpacked() {
        try (Fleet fleet = Fleet.host(2)) {
            Tensor total = Tensor.of(fleet.zeros(DType.F32, 2 * (1 << 22) + 1)).allReduce(Op.SUM, Compression.BF16);

            assertThat(Pattern.compile("kernel ((un)?pack) ")
                            .matcher(total.explain())
                            .results()
                            .map(kernel -> kernel.group(1)))
                    .containsExactly("pack", "pack", "unpack", "pack", "unpack", "unpack");
        }
    }

    @Test
    void nothingIsRoundedUnlessItIsAskedForAndSent() {
        try (Fleet fleet = Fleet.host(2)) {
            var x = fleet.replicate(new float[] {0.1f, 1e6f});

            assertThat(x.onRanks(1).allReduce(Op.SUM, Compression.I8).merge()).containsExactly(0.1f, 1e6f);
            assertThat(x.allReduce(Op.SUM, Compression.NONE).allReduce(Op.AVG).merge())
                    .containsExactly(0.2f, 2e6f);
        }
    }

    @Test
    void whatCannotBeCompressedSaysWhatToDo() {
        try (Fleet fleet = Fleet.host(2)) {
            assertThatThrownBy(() -> fleet.zeros(DType.F64, 3).allReduce(Op.SUM, Compression.F16))
                    .hasMessageContaining("not F64. Convert with as(DType.F32)");
            assertThatThrownBy(() -> fleet.zeros(DType.F32, 3).allReduce(Op.MAX, Compression.I8))
                    .hasMessageContaining("SUM or AVG, not MAX");
            assertThatThrownBy(() -> fleet.split(new float[4]).allReduce(Op.SUM, Compression.I8))
                    .hasMessageContaining("needs a full array");
        }
    }

    @SafeVarargs
    private static void assertBitsOfTheHost(Fleet fleet, int twoHops, DType<float[]>... types) {
        try (Fleet host = Fleet.host(fleet.size())) {
            for (DType<float[]> type : types) {
                for (Compression format : FORMATS) {
                    for (int length : new int[] {1001, twoHops}) {
                        List<float[]> inputs = inputs(fleet.size(), length, length);
                        assertThat(mean(fleet, type, format, inputs))
                                .as("%d %s as %s", length, type, format)
                                .isEqualTo(mean(host, type, format, inputs));
                    }
                }
            }
        }
    }

    private static float[] mean(Fleet fleet, DType<float[]> type, Compression format, List<float[]> inputs) {
        try (var _ = fleet.scope()) {
            var x = fleet.perRank(inputs::get);
            return (type == DType.F32 ? x : x.as(type))
                    .allReduce(Op.AVG, format)
                    .merge();
        }
    }
}
