import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.PathElement.sequenceElement;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/** As {@link Kernels}, for the foreign API of Java 21 and 25. Each load has a million steps. */
public class ForeignKernels {
    static final int STEPS = 1_000_000, BYTES = 1 << 16;

    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle ABS = link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT));
    static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    static final MethodHandle LFIND =
            link("lfind", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG, ADDRESS));
    static final VarHandle Y = MemoryLayout.sequenceLayout(BYTES / 8, MemoryLayout.structLayout(JAVA_INT, JAVA_INT.withName("y")))
            .varHandle(sequenceElement(), groupElement("y"));
    static final boolean TAKES_OFFSET = Y.coordinateTypes().size() == 3;

    static MemorySegment memory, mapped, comparison;
    static long compared;

    interface Load {
        long run() throws Throwable;
    }

    static MethodHandle link(String name, FunctionDescriptor type) {
        return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), type);
    }

    static long downcalls() throws Throwable {
        long sum = 0;
        for (int i = 0; i < STEPS; i++) {
            sum += (int) ABS.invokeExact(-i);
        }
        return sum;
    }

    static long downcallsWithSegment() throws Throwable {
        long sum = 0;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(8);
            text.asSlice(0, 5).fill((byte) 'a');
            for (int i = 0; i < STEPS; i++) {
                sum += (long) STRLEN.invokeExact(text);
            }
        }
        return sum;
    }

    static int differ(MemorySegment key, MemorySegment element) {
        compared += element.address() - key.address();
        return 1;
    }

    static long upcalls() throws Throwable {
        compared = 0;
        memory.set(JAVA_LONG, 0, 1000);
        for (int i = 0; i < STEPS / 1000; i++) {
            compared += ((MemorySegment) LFIND.invokeExact(memory, memory, memory, 1L, comparison)).address();
        }
        return compared;
    }

    static long layouts() {
        MemorySegment segment = memory;
        long sum = 0;
        for (int round = 0; round < STEPS / 2000; round++) {
            for (int i = 0; i < 1000; i++) {
                segment.setAtIndex(JAVA_INT, i, i * round);
            }
            for (int i = 0; i < 1000; i++) {
                sum += segment.getAtIndex(JAVA_INT, i);
            }
        }
        return sum;
    }

    static long varHandles() {
        MemorySegment segment = memory.fill((byte) 1);
        long sum = 0;
        for (int i = 0; i < STEPS; i++) {
            long index = i & (BYTES / 8 - 1);
            sum += TAKES_OFFSET ? (int) Y.get(segment, 0L, index) : (int) Y.get(segment, index);
        }
        return sum;
    }

    /** Reads as Lucene does from its index. */
    static final class Input {
        final MemorySegment segment = mapped;
        long position;

        byte readByte() {
            return segment.get(JAVA_BYTE, position++);
        }

        int readVariableInt() {
            int value = 0;
            for (int shift = 0, part = 0x80; shift < 21 && (part & 0x80) != 0; shift += 7) {
                part = readByte();
                value |= (part & 0x7f) << shift;
            }
            return value;
        }
    }

    static Input input;

    static long mappedFile() {
        input = new Input();
        long sum = 0;
        for (int i = 0; i < STEPS; i++) {
            input.position &= BYTES / 2 - 1;
            sum += input.segment.get(JAVA_LONG_UNALIGNED, input.readVariableInt() & (BYTES / 2 - 1));
        }
        return sum;
    }

    static Callable<Long> kernel(Load load) {
        return () -> {
            try {
                return load.run();
            } catch (Throwable thrown) {
                throw new IllegalStateException(thrown);
            }
        };
    }

    public static void main(String[] args) throws Exception {
        Arena arena = Arena.ofShared();
        memory = arena.allocate(BYTES, 8);
        byte[] content = new byte[BYTES];
        new Random(1).nextBytes(content);
        try (FileChannel file = FileChannel.open(Files.write(Path.of("index"), content))) {
            mapped = file.map(FileChannel.MapMode.READ_ONLY, 0, BYTES, arena);
        }
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS);
        comparison = LINKER.upcallStub(
                MethodHandles.lookup().findStatic(ForeignKernels.class, "differ", type.toMethodType()), type, arena);
        Kernels.run(new TreeMap<>(Map.of(
                "downcalls", kernel(ForeignKernels::downcalls),
                "downcalls with a segment", kernel(ForeignKernels::downcallsWithSegment),
                "upcalls", kernel(ForeignKernels::upcalls),
                "accesses by layout", ForeignKernels::layouts,
                "accesses by var handle", ForeignKernels::varHandles,
                "reads of a mapped file", ForeignKernels::mappedFile)), args);
    }
}
