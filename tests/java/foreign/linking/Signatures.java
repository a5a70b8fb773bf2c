package linking;

import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.MemoryLayout.unionLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The types of native/probe.c, and values for them. */
public final class Signatures {
    /** Only the first usedBytes are not padding. */
    public record Aggregate(String name, MemoryLayout layout, int usedBytes) {
        public MemorySegment sample(Arena arena) {
            MemorySegment value = arena.allocate(layout);
            for (int i = 0; i < usedBytes; i++) {
                value.set(JAVA_BYTE, i, (byte) (0x38 + i % 11));
            }
            return value;
        }

        public String describe(Object value) {
            return HexFormat.of().formatHex(((MemorySegment) value).toArray(JAVA_BYTE), 0, usedBytes);
        }

        public FunctionDescriptor change() {
            return FunctionDescriptor.of(layout, layout, JAVA_INT);
        }
    }

    public static final List<Aggregate> AGGREGATES = List.of(
            new Aggregate("Odd", structLayout(sequenceLayout(3, JAVA_BYTE)), 3),
            new Aggregate("Floats", structLayout(JAVA_FLOAT, JAVA_FLOAT), 8),
            new Aggregate("Longs", structLayout(JAVA_LONG, JAVA_LONG), 16),
            new Aggregate("Doubles", structLayout(JAVA_DOUBLE, JAVA_DOUBLE), 16),
            new Aggregate("LongDouble", structLayout(JAVA_LONG, JAVA_DOUBLE), 16),
            new Aggregate("DoubleInt", structLayout(JAVA_DOUBLE, JAVA_INT, paddingLayout(4)), 12),
            new Aggregate("Large", structLayout(sequenceLayout(5, JAVA_LONG)), 40),
            new Aggregate("Either", unionLayout(JAVA_INT, JAVA_FLOAT), 4));

    public static final FunctionDescriptor WEIGH = FunctionDescriptor.of(JAVA_DOUBLE,
            Collections.nCopies(5, List.of(JAVA_BYTE, JAVA_DOUBLE, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_SHORT))
                    .stream().flatMap(List::stream).toArray(MemoryLayout[]::new));

    private Signatures() {}

    public static List<Object> weights() {
        return IntStream.range(1, 6).boxed()
                .flatMap(n -> Stream.<Object>of((byte) -n, n / 4.0, -1000 * n, n / 8f, (long) n << 33, (short) (-300 * n)))
                .toList();
    }
}
