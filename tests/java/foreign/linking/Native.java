package linking;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;

/** Links the functions of native/probe.c and of the C library, in the same way on each release. */
public final class Native {
    public static final Linker LINKER = Linker.nativeLinker();
    public static final Path LIBRARY = Path.of(System.getProperty("libraries"), "libforeign_probe.so");
    public static final SymbolLookup SYMBOLS =
            SymbolLookup.libraryLookup(LIBRARY, Arena.global()).or(LINKER.defaultLookup());

    /** Whether a critical function can be given arrays. */
    public static final boolean PASSES_ARRAYS = Runtime.version().feature() > 21;

    private Native() {}

    public static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SYMBOLS.find(name).orElseThrow(), type, options);
    }

    public static MethodHandle link(String name, MemoryLayout result, MemoryLayout... parameters) {
        return link(name, FunctionDescriptor.of(result, parameters));
    }

    /** A stub for a public static method. */
    public static MemorySegment stub(Class<?> holder, String name, FunctionDescriptor type, Arena arena) {
        try {
            return LINKER.upcallStub(MethodHandles.lookup().findStatic(holder, name, type.toMethodType()), type, arena);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(e);
        }
    }

    public static Linker.Option critical() {
        try {
            return (Linker.Option) (PASSES_ARRAYS
                    ? Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true)
                    : Linker.Option.class.getMethod("isTrivial").invoke(null));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public static MemorySegment text(Arena arena, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return arena.allocate(bytes.length + 1).copyFrom(MemorySegment.ofArray(Arrays.copyOf(bytes, bytes.length + 1)));
    }

    public static String text(MemorySegment pointer, long length) {
        return new String(pointer.reinterpret(length).toArray(JAVA_BYTE), StandardCharsets.UTF_8);
    }
}
