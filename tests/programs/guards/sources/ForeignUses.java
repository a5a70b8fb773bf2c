import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The programs of guards.ForeignApi, which is compiled for Java 17. The first argument chooses one. */
public class ForeignUses {
    static final AddressLayout LONG_POINTER = ADDRESS.withTargetLayout(JAVA_LONG);
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);

    interface Action {
        void run() throws Throwable;
    }

    static void that(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError("not so: " + claim);
        }
    }

    static Throwable fails(String label, Class<?> expected, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            that(thrown.getClass() == expected, label + " throws " + expected + ", and not " + thrown);
            return thrown;
        }
        throw new AssertionError(label + " succeeded");
    }

    static void refused(String label, Action action) {
        String message = fails(label, IllegalCallerException.class, action).getMessage();
        that(message.contains("allow.jni"), message + " names the setting");
    }

    static MethodHandle link(String name) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), UNARY);
    }

    static long peek(long address) {
        return MemorySegment.ofAddress(address).reinterpret(8).get(JAVA_LONG, 0);
    }

    static long follow(MemorySegment cell, long address) {
        cell.set(JAVA_LONG, 0, address);
        MemorySegment target = cell.get(LONG_POINTER, 0);
        return address == 0 ? 0 : target.get(JAVA_LONG, 0);
    }

    static void addresses(long neighbours) throws Exception {
        MemorySegment own = Arena.global().allocate(JAVA_LONG), cell = Arena.global().allocate(JAVA_LONG);
        own.set(JAVA_LONG, 0, 5);
        long function = Linker.nativeLinker().defaultLookup().find("labs").orElseThrow().address();
        for (int calls : new int[] {1, 300_000}) {
            for (int i = 0; i < calls; i++) {
                that(peek(own.address()) + follow(cell, own.address()) + follow(cell, 0) == 10, "its own memory is open");
            }
            for (long address : new long[] {neighbours, function, 8, -8}) {
                refused("reinterpret", () -> peek(address));
                refused("a target layout", () -> follow(cell, address));
            }
            refused("null", () -> peek(0));
        }
        refused("all memory", () -> MemorySegment.NULL.reinterpret(Long.MAX_VALUE));
        refused("all that follows", () -> own.reinterpret(Long.MAX_VALUE));
        refused("with an arena", () -> MemorySegment.ofAddress(neighbours).reinterpret(8, Arena.ofAuto(), null));
        cell.set(JAVA_LONG, 0, 0);
        fails("through null", IndexOutOfBoundsException.class, () -> cell.get(LONG_POINTER, 0).get(JAVA_LONG, 0));
        fails("without a size", IndexOutOfBoundsException.class, () ->
                MemorySegment.ofAddress(neighbours).reinterpret(Arena.global(), null).get(JAVA_BYTE, 0));
    }

    static void mappings() throws Exception {
        MemorySegment escaped;
        try (FileChannel file = FileChannel.open(Files.write(Path.of("file"), new byte[4096])); Arena arena = Arena.ofConfined()) {
            escaped = MemorySegment.ofAddress(file.map(FileChannel.MapMode.READ_ONLY, 0, 4096, arena).address()).reinterpret(4096);
            for (int i = 0; i < 300_000; i++) {
                that(peek(escaped.address()) == 0, "its own mapping is open");
            }
            fails("writing to a read-only mapping", InternalError.class, () -> escaped.fill((byte) 1));
        }
        fails("after unmapping", InternalError.class, () -> {
            peek(escaped.address());
            Thread.sleep(1);
        });
    }

    static void linker() {
        refused("a downcall", () -> link("labs"));
        refused("an upcall", () -> Linker.nativeLinker().upcallStub(MethodHandles.identity(long.class), UNARY, Arena.global()));
        refused("a library by name", () -> SymbolLookup.libraryLookup("libz.so.1", Arena.global()));
        refused("a library by path", () -> SymbolLookup.libraryLookup(
                Path.of(System.getProperty("java.home"), "lib/libzip.so"), Arena.global()));
        that(SymbolLookup.loaderLookup().find("labs").isEmpty(), "its loader has no library");
    }

    static void limit(int mebibytes) {
        for (int round = 0; round < 2; round++) {
            List<MemorySegment> held = new ArrayList<>();
            try (Arena arena = round == 0 ? Arena.ofConfined() : Arena.ofShared()) {
                fails("passing the limit", OutOfMemoryError.class, () -> {
                    while (held.size() <= mebibytes) {
                        held.add(arena.allocate(1 << 20));
                    }
                });
            }
            that(held.size() >= mebibytes - 2, held.size() + " MiB fit the limit");
        }
    }

    static void holdMemory() throws InterruptedException {
        MemorySegment held = Arena.global().allocate(JAVA_LONG);
        System.out.println("address " + held.address());
        Thread.sleep(Long.MAX_VALUE);
    }

    static void pauseInC() throws Throwable {
        MemorySegment text = Arena.global().allocate(8).copyFrom(MemorySegment.ofArray("from C\0\0".getBytes()));
        MethodHandle pause = link("pause");
        link("puts").invoke(text.address());
        pause.invoke(0L);
        System.out.println("a signal has interrupted it");
    }

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "hold" -> holdMemory();
            case "reach" -> {
                addresses(Long.parseLong(args[1]));
                mappings();
                linker();
                limit(Integer.parseInt(args[2]));
            }
            case "pause" -> pauseInC();
            default -> link("strlen").invoke(8L);
        }
    }
}
