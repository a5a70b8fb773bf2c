// releases: 21 25
// preview: 21
// options: --enable-native-access=ALL-UNNAMED -Xmx64m -XX:MaxDirectMemorySize=16m
import static java.lang.foreign.MemoryLayout.PathElement.*;
import static java.lang.foreign.ValueLayout.*;
import static java.nio.file.StandardOpenOption.*;
import static support.Show.*;

import java.lang.foreign.*;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import support.Await;
import support.Warm;

/** Segments of each kind, cold and hot, and shared arenas that close while they are in use. */
public class Segments {
    static final ValueLayout.OfShort BIG_SHORT = JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    static final VarHandle Y = MemoryLayout.sequenceLayout(8, MemoryLayout.structLayout(JAVA_INT, JAVA_INT.withName("y")))
            .varHandle(sequenceElement(), groupElement("y"));
    static final boolean TAKES_OFFSET = Y.coordinateTypes().size() == 3;

    static long total;

    static long mix(MemorySegment segment, int i) {
        long at = i % 8;
        segment.setAtIndex(JAVA_LONG, at, i * 0x1234567890123L);
        segment.set(BIG_SHORT, 8 * at + 1, (short) i);
        int old = TAKES_OFFSET ? (int) Y.getAndAdd(segment, 0L, at, i) : (int) Y.getAndAdd(segment, at, i);
        long sum = old + segment.get(JAVA_BYTE, 8 * at + 2);
        for (long offset = 0; offset < 64; offset += 4) {
            sum += segment.get(JAVA_INT, offset);
        }
        return sum;
    }

    static void use(String kind, MemorySegment segment) {
        total = 0;
        Warm.up(i -> total += mix(segment, i));
        print(kind, total, segment.toArray(JAVA_LONG)[3], segment.mismatch(segment.asSlice(0, 60)));
        thrownBy("past the end", () -> mix(segment.asSlice(0, 60), 0));
        thrownBy("misaligned", () -> mix(segment.asSlice(1), 0));
        thrownBy("read-only", () -> mix(segment.asReadOnly(), 0));
    }

    static long sumOfIndices(long from, long to, long length) {
        long sum = 0;
        for (long i = from; i < to; i++) {
            sum += Objects.checkIndex(i, length);
        }
        return sum;
    }

    static void longIndices() {
        Warm.up(i -> sumOfIndices(0, 20, 20));
        long far = 1L << 32;
        for (long[] range : new long[][] {{far, far + 9, 20}, {far - 4, far + 4, far + 4}, {far - 4, far + 5, far + 4},
                {-far, 9 - far, 20}, {0, 9, -1}, {0, 9, far}}) {
            show("indices", () -> sumOfIndices(range[0], range[1], range[2]));
        }
    }

    static void mapped() throws Exception {
        Path file = Path.of("mapped");
        MemorySegment segment;
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE); Arena arena = Arena.ofShared()) {
            segment = channel.map(FileChannel.MapMode.READ_WRITE, 4096 + 64, 64, arena);
            use("mapped", segment);
            segment.force();
            segment.unload();
            segment.load();
            print("in the file", segment.isLoaded(), Arrays.hashCode(Files.readAllBytes(file)));
            channel.write(segment.asByteBuffer(), 0);
            channel.truncate(0);
            thrownBy("truncated", () -> {
                segment.toArray(JAVA_BYTE);
                Await.sleep(1);
            });
        }
        attempt("unmapped", () -> mix(segment, 0));
    }

    static void pointers(Arena arena) {
        AddressLayout next = ADDRESS.withTargetLayout(MemoryLayout.structLayout(ADDRESS, JAVA_LONG));
        MemorySegment head = MemorySegment.NULL;
        for (long i = 1; i <= 5; i++) {
            MemorySegment node = arena.allocate(16, 8);
            node.set(ADDRESS, 0, head);
            node.set(JAVA_LONG, 8, i);
            head = node;
        }
        MemorySegment first = MemorySegment.ofAddress(head.address()).reinterpret(16);
        total = 0;
        Warm.up(i -> {
            for (MemorySegment node = first; node.address() != 0; node = node.get(next, 0)) {
                total += node.get(JAVA_LONG, 8);
            }
        });
        print("list", total);
    }

    /** Only the close ends these loops, in which nothing else would make a compiler look again. */
    static void accessForEver(MemorySegment segment, int how) {
        byte[] copy = new byte[(int) segment.byteSize()];
        for (long i = 0; ; i++) {
            if (how == 0 && segment.get(JAVA_BYTE, i & 0xffff) != 1) {
                throw new AssertionError("read freed memory");
            } else if (how == 1) {
                segment.set(JAVA_BYTE, i & 0xffff, (byte) 1);
            } else if (how == 2) {
                MemorySegment.copy(segment, JAVA_BYTE, 0, copy, 0, copy.length);
                if (copy[copy.length - 1] != 1) {
                    throw new AssertionError("copied freed memory");
                }
                Thread.yield();
            }
        }
    }

    static int readForEver(MemorySegment segment) {
        while (segment.get(JAVA_BYTE, 0) == 1) {
            continue;
        }
        throw new AssertionError("read freed memory");
    }

    /** On 21, a close fails if it meets an access. */
    static boolean tryClose(Arena arena) {
        try {
            arena.close();
        } catch (IllegalStateException e) {
            return false;
        }
        return true;
    }

    static void closing() throws InterruptedException {
        for (int round = 0; round < 8; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(3 << 20).fill((byte) 1);
            AtomicBoolean isClosed = new AtomicBoolean();
            int how = round % 4;
            Thread thread = Await.start("user", () -> {
                while (!isClosed.get()) {
                    try {
                        if (how == 3) {
                            readForEver(segment);
                        }
                        accessForEver(segment, how);
                    } catch (IllegalStateException e) {
                        Thread.yield();
                    }
                }
            });
            Await.sleep(40);
            isClosed.set(Await.until(() -> tryClose(arena)));
            try (Arena reuse = Arena.ofConfined()) {
                MemorySegment other = reuse.allocate(3 << 20);
                thread.join();
                print("closed and untouched", isClosed, other.mismatch(MemorySegment.ofArray(new byte[3 << 20])));
            }
        }
    }

    static void automatic() {
        for (int i = 0; i < 24; i++) {
            Arena.ofAuto().allocate(1 << 20).set(JAVA_BYTE, 0, (byte) 1);
        }
        thrownBy("too much", () -> Arena.ofAuto().allocate(17 << 20));
        thrownBy("far too much", () -> Arena.global().allocate(1L << 60));
    }

    public static void main(String[] args) throws Exception {
        MemorySegment confined;
        try (Arena arena = Arena.ofConfined()) {
            confined = arena.allocate(64, 4096);
            print("aligned", confined.address() % 4096);
            use("confined", confined);
            Await.start("stranger", () -> mix(confined, 0)).join();
            pointers(arena);
        }
        attempt("closed", () -> mix(confined, 0));
        use("global", Arena.global().allocate(64, 8));
        use("array", MemorySegment.ofArray(new long[8]));
        mapped();
        longIndices();
        closing();
        automatic();
    }
}
