package dev.flotilla.internal.ops.compress;

import dev.flotilla.internal.array.Shape;
import dev.flotilla.internal.array.View;
import dev.flotilla.internal.compile.Program;
import dev.flotilla.internal.cpu.JavaKernel;
import dev.flotilla.internal.data.Bytes;
import dev.flotilla.internal.data.ElementType;
import dev.flotilla.internal.data.Geometry;
import dev.flotilla.internal.data.ReduceOp;
import dev.flotilla.internal.data.Reduction;
import dev.flotilla.internal.ops.AllReduce;
import dev.flotilla.internal.ops.Batch;
import dev.flotilla.internal.ops.KernelArguments;
import dev.flotilla.internal.ops.Operands;
import dev.flotilla.internal.ops.Operation;
import dev.flotilla.internal.ops.RankGroup;
import dev.flotilla.internal.ops.Uninitialized;
import dev.flotilla.internal.plan.Pattern;
import dev.flotilla.internal.platform.Resources;
import dev.flotilla.internal.queue.KernelCode;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * Gives every rank the sum or mean of all ranks' arrays, and sends only packed elements. Every rank unpacks the same
 * bytes, its own among them, so all get the same bits. For n ranks and P packed bytes on each:
 *
 * <ul>
 *   <li>In one hop, every rank gets all arrays, and adds them. It sends P and receives (n-1)P.
 *   <li>In two hops, every rank gets one slice of each array, adds those, and packs the sum for the others. It sends P and
 *       receives 2P(n-1)/n, but rounds twice. Between two ranks that saves nothing.
 * </ul>
 *
 * The choice depends only on the ranks' number and the length, so the bits don't depend on the transport.
 */
public final class CompressedAllReduce extends Operation {
    /** A longer array goes in pieces of so many elements, two at a time. */
    private static final long PIECE = 1 << 22;

    /** While all ranks together receive no more than this in one hop, a second one costs more than it saves. */
    private static final long ONE_HOP_BYTES = 512 * Bytes.KIB;

    /** The block size of {@code elements.cuh}. Each warp takes one block of elements. */
    private static final int THREADS = 256;

    private static final int WARP = 32;
    private static final Map<Key, KernelCode> KERNELS = new ConcurrentHashMap<>();

    private final View input;
    private final Reduction reduction;
    private final RankGroup group;
    private final WireFormat format;
    private final boolean oneHop;

    private record Key(String kernel, ElementType type) {}

    private CompressedAllReduce(View input, Reduction reduction, RankGroup group, WireFormat format) {
        super(input.queue(), Operands.requireFull(input, "allReduce"));
        this.input = input;
        this.reduction = reduction;
        this.group = group;
        this.format = format;
        int n = group.size();
        this.oneHop = n <= 2 || shape().length() <= ONE_HOP_BYTES / n / (n - 1) / format.codeBytes;
    }

    /** The all-reduce in a format. A lone rank sends nothing, so its elements stay exact. */
    public static Operation of(View input, Reduction reduction, RankGroup group, WireFormat format) {
        if (format != WireFormat.NONE) {
            requireCompressible(input.type(), reduction.op());
        }
        return format == WireFormat.NONE || group.size() == 1
                ? new AllReduce(input, reduction, group)
                : new CompressedAllReduce(input, reduction, group, format);
    }

    /**
     * Queues the first hop of an all-reduce in place, on all ranks, and adds the rest of it to a batch. Work that is queued
     * before that batch runs beside the hop.
     */
    public static void begin(View array, Reduction reduction, WireFormat format, Batch rest) {
        try (var first = new Batch(array.queue())) {
            new CompressedAllReduce(
                            array, reduction, RankGroup.all(array.shape().ranks()), format)
                    .lower(array, first, rest);
            first.submit();
        }
    }

    static Program program(ElementType type) {
        return Program.of(
                Resources.text(ElementType.class, "elements.cuh")
                        + Resources.text(CompressedAllReduce.class, "compress.cu"),
                "-DELEMENT=" + type,
                "--fmad=false");
    }

    @Override
    protected void lower(View result, Batch batch) {
        lower(result, batch, batch);
    }

    /**
     * A piece starts before the one ahead of it is finished, so that the kernels run while the links are busy. {@code rest}
     * gets the working memory, and what follows the last piece's first hop.
     */
    private void lower(View result, Batch batch, Batch rest) {
        long length = shape().length();
        var pieces = new ArrayList<Piece>();
        for (long from = 0; from < length; from += PIECE) {
            long count = Math.min(PIECE, length - from);
            int at = pieces.size();
            pieces.add(new Piece(from, count, at < 2 ? roomFor(count, rest) : pieces.get(at - 2).room));
            pieces.get(at).start(batch);
            if (at > 0) {
                pieces.get(at - 1).finish(result, batch);
            }
        }
        if (!pieces.isEmpty()) {
            pieces.getLast().finish(result, rest);
        }
    }

    private Room roomFor(long count, Batch batch) {
        long bytes =
                group.size() * PackedSlice.dividing(count, slices(), format).bytes();
        View packed = scratch(bytes, batch);
        return new Room(packed, oneHop ? packed : scratch(bytes, batch));
    }

    private int slices() {
        return oneHop ? 1 : group.size();
    }

    private void encode(View elements, View packed, PackedSlice slice, Batch batch) {
        KernelArguments arguments = slice.arguments()
                .input(elements)
                .word(elements.shape().length())
                .output(packed)
                .word(slices())
                .word(rank -> Float.floatToRawIntBits(weightOf(rank)));
        launch("pack", HostPacking.Pack.class, arguments, slices() * slice.blocks(), batch);
    }

    private void decode(View packed, View elements, PackedSlice slice, Batch batch) {
        long count = elements.shape().length();
        KernelArguments arguments = slice.arguments()
                .output(elements)
                .word(count)
                .input(packed)
                .word(oneHop ? group.size() : 1)
                .word(oneHop ? divisor() : 1);
        launch("unpack", HostPacking.Unpack.class, arguments, Math.ceilDiv(count, PackedSlice.BLOCK), batch);
    }

    private Pattern allGather(PackedSlice slice) {
        return group.restrict(new Pattern.AllGather(
                label(),
                IntStream.range(0, group.ranks())
                        .mapToObj(rank -> group.contains(rank) ? slice.bytes() : 0)
                        .toList()));
    }

    private View scratch(long bytes, Batch batch) {
        Shape shape = Shape.sized(ElementType.U8, group.ranks(), rank -> group.contains(rank) ? bytes : 0);
        return batch.scratch(new Uninitialized(batch.queue(), shape));
    }

    private void launch(
            String kernel, Class<? extends JavaKernel> onHost, KernelArguments arguments, long blocks, Batch batch) {
        KernelCode code = KERNELS.computeIfAbsent(
                new Key(kernel, input.type()),
                key -> new KernelCode(program(key.type), arguments.signature(kernel), onHost));
        var geometry = Geometry.linear(Math.toIntExact(Math.ceilDiv(blocks, THREADS / WARP)), THREADS);
        batch.launch(code, arguments, rank -> group.contains(rank) ? geometry : null);
    }

    private float weightOf(int rank) {
        return reduction.op() == ReduceOp.WEIGHTED
                ? reduction.weights().get(group.indexOf(rank)).floatValue()
                : 1;
    }

    private int divisor() {
        return reduction.op() == ReduceOp.AVG ? group.size() : 1;
    }

    private String label() {
        return "allReduce as " + format;
    }

    private static void requireCompressible(ElementType type, ReduceOp op) {
        if (type != ElementType.F32 && !type.isHalf()) {
            throw new IllegalArgumentException(
                    "A compressed allReduce adds in F32, and takes F32, F16 or BF16, not %s. Convert with as(DType.F32)."
                            .formatted(type));
        }
        if (op != ReduceOp.SUM && op != ReduceOp.AVG && op != ReduceOp.WEIGHTED) {
            throw new IllegalArgumentException(
                    "A compressed allReduce takes SUM or AVG, not %s. Leave the compression out.".formatted(op));
        }
    }

    /** The working memory of one piece. The next but one takes it over. */
    private record Room(View packed, View received) {}

    /** A run of the array's elements on its way. */
    private final class Piece {
        private final long from;
        private final long count;
        private final Room room;
        private final PackedSlice slice;
        private final View own;

        Piece(long from, long count, Room room) {
            this.from = from;
            this.count = count;
            this.room = room;
            this.slice = PackedSlice.dividing(count, slices(), format);
            long bytes = slice.bytes();
            this.own = room.packed.window(rank -> group.contains(rank) ? group.indexOf(rank) * bytes : 0, bytes);
        }

        /** Packs it, and sends it on its first hop. */
        void start(Batch batch) {
            encode(input.window(_ -> from, count), oneHop ? own : room.packed, slice, batch);
            if (oneHop) {
                batch.exchange(allGather(slice), own, room.packed);
            } else {
                batch.exchange(
                        group.restrict(new Pattern.AllToAll(label(), slice.bytes())), room.packed, room.received);
            }
        }

        /** Sends it on any second hop, and unpacks it. */
        void finish(View result, Batch batch) {
            if (!oneHop) {
                KernelArguments arguments = slice.arguments()
                        .input(room.received)
                        .output(own)
                        .word(group.size())
                        .word(divisor());
                launch("add_packed", HostPacking.AddPacked.class, arguments, slice.blocks(), batch);
                batch.exchange(allGather(slice), own, room.packed);
            }
            decode(room.packed, result.window(_ -> from, count), slice, batch);
        }
    }
}
