// releases: 21 25
// preview: 21
// options: --enable-native-access=ALL-UNNAMED -Dlibraries=$LIBRARIES -Xmx64m
// compare: stderr
// modes: every
import static java.lang.foreign.ValueLayout.*;
import static linking.Native.*;
import static support.Show.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntUnaryOperator;
import linking.Signatures;
import support.Await;
import support.Warm;

/** Calls from C to Java, on Java's threads and on those of C; see native/probe.c. */
public class Upcalls {
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    static final MethodHandle APPLY = link("apply", JAVA_INT, ADDRESS, JAVA_INT);

    static MemorySegment unary(Arena arena, IntUnaryOperator function) throws ReflectiveOperationException {
        return LINKER.upcallStub(MethodHandles.lookup()
                .findVirtual(IntUnaryOperator.class, "applyAsInt", UNARY.toMethodType()).bindTo(function), UNARY, arena);
    }

    static int apply(MemorySegment function, int value) {
        try {
            return (int) APPLY.invokeExact(function, value);
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    public static int compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.get(JAVA_INT, 0), b.get(JAVA_INT, 0));
    }

    static double receive(Object[] arguments) {
        print("received", Arrays.asList(arguments));
        return 0.25;
    }

    static MemorySegment flip(MemorySegment value, int by) {
        value.set(JAVA_BYTE, 1, (byte) by);
        return value;
    }

    static void signatures(Arena arena) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle receive = lookup.findStatic(Upcalls.class, "receive", MethodType.methodType(double.class, Object[].class))
                .asCollector(Object[].class, 30).asType(Signatures.WEIGH.toMethodType());
        print("many", link("relay_weigh", Signatures.WEIGH.insertArgumentLayouts(0, ADDRESS))
                .bindTo(LINKER.upcallStub(receive, Signatures.WEIGH, arena)).invokeWithArguments(Signatures.weights()));
        for (Signatures.Aggregate type : Signatures.AGGREGATES) {
            MethodHandle flip = lookup.findStatic(Upcalls.class, "flip", type.change().toMethodType());
            print(type.name(), type.describe(link("relay_" + type.name(), type.change().insertArgumentLayouts(0, ADDRESS))
                    .invoke(arena, LINKER.upcallStub(flip, type.change(), arena), type.sample(arena), 9)));
        }
        MemorySegment values = arena.allocate(20, 4).copyFrom(MemorySegment.ofArray(new int[] {3, -1, 4, 1, -5}));
        AddressLayout pointer = ADDRESS.withTargetLayout(JAVA_INT);
        link("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS)).invoke(values, 5L, 4L,
                stub(Upcalls.class, "compare", FunctionDescriptor.of(JAVA_INT, pointer, pointer), arena));
        print("qsort", values.toArray(JAVA_INT));
        print("rounding", link("apply_rounding_up", JAVA_INT, ADDRESS, JAVA_INT)
                .invoke(unary(arena, n -> Float.floatToIntBits(n + 1e-10f)), 1));
    }

    static MemorySegment nested;
    static long total;

    static void nesting(Arena arena) throws Throwable {
        nested = unary(arena, n -> {
            int[] young = {n};
            if (n == 0) {
                System.gc();
                print("frames", StackWalker.getInstance().<Long>walk(frames ->
                        frames.filter(frame -> frame.getMethodName().equals("apply")).count()));
            }
            return n == 0 ? 0 : apply(nested, n - 1) + young[0];
        });
        print("nested", apply(nested, 40));
        MemorySegment allocating = unary(arena, n -> new int[n % 500].length);
        Warm.up(i -> {
            int[] young = {i};
            total += apply(allocating, i) + young[0];
        });
        print("hot", total);
    }

    static void threads(Arena arena) throws Throwable {
        Set<Thread> seen = ConcurrentHashMap.newKeySet();
        print("on threads of C", link("apply_on_threads", JAVA_INT, ADDRESS).invoke(unary(arena, n -> {
            seen.add(Thread.currentThread());
            return n + 10;
        })), seen.size());
        for (Thread thread : seen) {
            print("thread", thread.getName().replaceAll("\\d", ""), thread.isDaemon(), thread.getState());
        }
    }

    /** A virtual thread cannot leave its carrier under a frame of C. */
    static void virtualThreads(Arena arena) throws Throwable {
        MemorySegment sleeping = unary(arena, n -> {
            Thread thread = Thread.currentThread();
            String before = thread.toString();
            Await.sleep(2);
            Thread.yield();
            return thread.isVirtual() && before.equals(thread.toString()) ? n : -1000;
        });
        int[] results = new int[8];
        Thread[] threads = new Thread[results.length];
        Arrays.setAll(threads, i -> Thread.startVirtualThread(() -> {
            results[i] = apply(sleeping, i);
            Await.sleep(1);
            results[i] += apply(sleeping, i);
        }));
        for (Thread thread : threads) {
            thread.join();
        }
        print("on virtual threads", results);
    }

    static WeakReference<Object> stubHolding(Arena arena) throws Throwable {
        int[] held = {1};
        unary(arena, n -> held[0]);
        return new WeakReference<>(held);
    }

    static void lifetimes() throws Throwable {
        Arena arena = Arena.ofConfined();
        WeakReference<Object> held = stubHolding(arena);
        System.gc();
        print("target kept", held.get() != null);
        arena.close();
        print("target freed", Await.collected(() -> held.get() == null));
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            try (Arena each = Arena.ofConfined()) {
                for (int i = 0; i < 300; i++) {
                    int added = i * round;
                    sum += apply(unary(each, n -> n + added), 1);
                }
            }
        }
        print("stubs used again", sum);
    }

    public static void main(String[] args) throws Throwable {
        try (Arena arena = Arena.ofShared()) {
            signatures(arena);
            nesting(arena);
            threads(arena);
            virtualThreads(arena);
        }
        lifetimes();
    }
}
