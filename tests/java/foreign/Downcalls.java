// releases: 21 25
// preview: 21
// options: --enable-native-access=ALL-UNNAMED -Dlibraries=$LIBRARIES -Xmx64m
import static java.lang.foreign.ValueLayout.*;
import static linking.Native.*;
import static support.Show.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import linking.Signatures;
import support.Await;
import support.Warm;

/** Calls to C with each kind of argument, result and option; see native/probe.c. */
public class Downcalls {
    static final MethodHandle ADD = link("add", JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle NEGATE = link("negate_float", JAVA_FLOAT, JAVA_FLOAT);
    static final MethodHandle WEIGH = MethodHandles.insertArguments(
            link("weigh", Signatures.WEIGH), 1, Signatures.weights().subList(1, 30).toArray());
    static final MethodHandle SCALE = link("scale", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_INT), critical());
    static final MethodHandle DOUBLES = link("change_Doubles", Signatures.AGGREGATES.get(3).change());
    static final Linker.Option ERRNO = Linker.Option.captureCallState("errno");
    static final MethodHandle FAIL = link("fail_with", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO);

    static void scalars() throws Throwable {
        print("boolean", link("negate_boolean", JAVA_BOOLEAN, JAVA_BOOLEAN).invoke(true));
        print("byte", link("negate_byte", JAVA_BYTE, JAVA_BYTE).invoke((byte) 100));
        print("char", (int) (char) link("negate_char", JAVA_CHAR, JAVA_CHAR).invoke('a'));
        print("short", link("negate_short", JAVA_SHORT, JAVA_SHORT).invoke((short) 3000));
        print("long", link("negate_long", JAVA_LONG, JAVA_LONG).invoke(1L << 40));
        print("double", link("negate_double", JAVA_DOUBLE, JAVA_DOUBLE).invoke(0.1));
        print("many", link("weigh", Signatures.WEIGH).invokeWithArguments(Signatures.weights()));
        link("bump", FunctionDescriptor.ofVoid()).invoke();
        print("variable", SYMBOLS.find("probe_counter").orElseThrow().reinterpret(4).get(JAVA_INT, 0));
        MethodHandle unbound = LINKER.downcallHandle(FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE));
        print("by address", unbound.invoke(SYMBOLS.find("cos").orElseThrow(), 0.0));
        show("by null", () -> unbound.invoke(MemorySegment.NULL, 0.0));
    }

    static void variadics() throws Throwable {
        for (int pairs : new int[] {0, 3, 12, 50}) {
            FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
            List<Object> arguments = new ArrayList<>(List.of(pairs));
            for (int i = 0; i < pairs; i++) {
                type = type.appendArgumentLayouts(JAVA_LONG, JAVA_DOUBLE);
                arguments.addAll(List.of(-7L * i, i + 0.5));
            }
            print("pairs", link("sum_pairs", type, Linker.Option.firstVariadicArg(1)).invokeWithArguments(arguments));
        }
        for (int count = 6; count < 9; count++) {
            MemoryLayout[] layouts = Collections.nCopies(count, JAVA_INT).toArray(MemoryLayout[]::new);
            print("aligned", link("is_stack_aligned", FunctionDescriptor.of(JAVA_BOOLEAN, layouts),
                    Linker.Option.firstVariadicArg(1)).invokeWithArguments(Collections.nCopies(count, 0)));
        }
    }

    /** What the C library allocates for itself and what the program asks of it must be one heap. */
    static void standardLibrary(Arena arena) throws Throwable {
        for (SymbolLookup lookup : List.of(LINKER.defaultLookup(), SymbolLookup.libraryLookup("libc.so.6", arena))) {
            MemorySegment copy = (MemorySegment) link("strdup", ADDRESS, ADDRESS).invoke(text(arena, "copied"));
            copy = (MemorySegment) LINKER.downcallHandle(lookup.find("realloc").orElseThrow(),
                    FunctionDescriptor.of(ADDRESS, ADDRESS, JAVA_LONG)).invoke(copy, 1L << 20);
            print("strdup", text(copy, 6), lookup.find("no_such_symbol"));
            LINKER.downcallHandle(lookup.find("free").orElseThrow(), FunctionDescriptor.ofVoid(ADDRESS)).invoke(copy);
        }
        print("getpid", (int) link("getpid", JAVA_INT).invoke() == ProcessHandle.current().pid());
        link("greet", FunctionDescriptor.ofVoid(ADDRESS)).invoke(text(arena, "flushed"));
        link("fflush", JAVA_INT, ADDRESS).invoke(SYMBOLS.find("stdout").orElseThrow().reinterpret(8).get(ADDRESS, 0));
        show("no library", () -> SymbolLookup.libraryLookup("libno_such_library.so", arena));
        print("before System.load", SymbolLookup.loaderLookup().find("add").isPresent());
        System.load(LIBRARY.toString());
        print("after it", SymbolLookup.loaderLookup().find("add").equals(SYMBOLS.find("add")));
    }

    static void criticalCalls(Arena arena) throws Throwable {
        int[] values = {1, 2, 3, 4};
        attempt("array", () -> SCALE.invoke(MemorySegment.ofArray(values).asSlice(4), 2, 10));
        print("scaled", values);
        MemorySegment one = arena.allocate(JAVA_INT).fill((byte) 1);
        SCALE.invoke(one, 1, 2);
        print("segment", one.get(JAVA_INT, 0));
        if (PASSES_ARRAYS) {
            link("fail_with", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ERRNO, critical())
                    .invoke(MemorySegment.ofArray(values).asSlice(12), 42);
            print("errno in an array", values);
        }
    }

    static double total;

    static void hotCalls(int i) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
            MemorySegment pair = arena.allocate(16, 8);
            pair.set(JAVA_DOUBLE, 8, i);
            int[] fresh = {i};
            MemorySegment values = PASSES_ARRAYS ? MemorySegment.ofArray(fresh) : state;
            SCALE.invokeExact(values, 1, 3);
            total += (int) ADD.invokeExact(-i, -1) + (float) NEGATE.invokeExact(i / 2f) + fresh[0]
                    + (double) WEIGH.invokeExact((byte) i) % 1000
                    + (int) FAIL.invokeExact(state, i % 100) + state.get(JAVA_INT, 0)
                    + ((MemorySegment) DOUBLES.invokeExact((SegmentAllocator) arena, pair, i)).get(JAVA_DOUBLE, 8);
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    static final MethodHandle PAIRS = link("sum_pairs", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_LONG, JAVA_DOUBLE,
            JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE, JAVA_LONG, JAVA_DOUBLE), Linker.Option.firstVariadicArg(1));
    static final MethodHandle CRITICAL = link("negate_double", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE), critical());
    static final MethodHandle SLEEP = link("usleep", JAVA_INT, JAVA_INT);

    /** These fill the registers, and many of them return into a pause that has moved their caller's objects. */
    static double inRegisters(int count) throws Throwable {
        double sum = 0;
        for (int i = 0; i < count; i++) {
            StringBuilder young = new StringBuilder().append(i);
            double real = i / 4.0;
            if (i % 512 == 0) {
                sum += (int) SLEEP.invokeExact(100);
            }
            sum += (double) PAIRS.invokeExact(5, 1L, real, (long) i, 2.0, -3L, -real, (long) -i, sum % 8, 5L, 0.5)
                    + (double) CRITICAL.invokeExact(real) + (float) NEGATE.invokeExact((float) real)
                    + (int) ADD.invokeExact(i, -2 * i) + young.charAt(0);
        }
        return sum;
    }

    static void besideCollections() throws Throwable {
        AtomicBoolean isDone = new AtomicBoolean();
        Thread collector = Await.start("collector", () -> {
            while (!isDone.get()) {
                System.gc();
                Thread.sleep(2);
            }
        });
        for (int round = 0; round < 4; round++) {
            print("beside collections", inRegisters(20_000));
        }
        isDone.set(true);
        collector.join();
    }

    static void waiting() throws Throwable {
        MethodHandle await = link("await_flag", JAVA_INT, ADDRESS);
        try (Arena arena = Arena.ofShared()) {
            MemorySegment flag = arena.allocate(JAVA_INT);
            Thread thread = Await.start("waiter", () -> {
                int[] young = {5};
                print("returned", await.invoke(flag), young[0], Thread.interrupted());
            });
            Await.until(() -> flag.get(JAVA_INT, 0) == 1);
            System.gc();
            thread.interrupt();
            print("in a downcall", thread.getState(),
                    ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId()).isInNative(),
                    List.of(thread.getStackTrace()).toString().contains("Downcalls.lambda$waiting"));
            attempt("closing its arena", arena::close);
            flag.set(JAVA_INT, 0, 2);
            thread.join();
        }
    }

    public static void main(String[] args) throws Throwable {
        scalars();
        variadics();
        try (Arena arena = Arena.ofConfined()) {
            for (Signatures.Aggregate type : Signatures.AGGREGATES) {
                print(type.name(), type.describe(
                        link("change_" + type.name(), type.change()).invoke(arena, type.sample(arena), 9)));
            }
            standardLibrary(arena);
            criticalCalls(arena);
        }
        Warm.up(Downcalls::hotCalls);
        print("hot", total);
        besideCollections();
        waiting();
    }
}
