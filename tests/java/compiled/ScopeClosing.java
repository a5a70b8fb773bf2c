// options: --add-modules jdk.incubator.foreign
// releases: 17
// modes: comp
import static support.Show.*;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import support.Await;
import support.Warm;

/** A shared scope's memory is not freed under a long copy in compiled code. javac would warn of the module. */
public class ScopeClosing {
    static final int SIZE = 40 << 20;
    static final ByteBuffer SINK = ByteBuffer.allocateDirect(SIZE);

    static Class<?> type(String name) throws ReflectiveOperationException {
        return Class.forName("jdk.incubator.foreign." + name);
    }

    static AutoCloseable newScope() throws ReflectiveOperationException {
        return (AutoCloseable) type("ResourceScope").getMethod("newSharedScope").invoke(null);
    }

    static ByteBuffer allocate(AutoCloseable scope) throws ReflectiveOperationException {
        Object segment = type("MemorySegment").getMethod("allocateNative", long.class, type("ResourceScope")).invoke(null, SIZE, scope);
        return (ByteBuffer) type("MemorySegment").getMethod("asByteBuffer").invoke(segment);
    }

    static void copy(ByteBuffer from, int size) {
        SINK.put(0, from, 0, size);
    }

    static boolean tryToClose(AutoCloseable scope) {
        try {
            scope.close();
            return true;
        } catch (Exception e) {
            return false;
        }
    }

    static volatile boolean isOver;

    public static void main(String[] args) throws Exception {
        AutoCloseable scope = newScope();
        ByteBuffer buffer = allocate(scope);
        buffer.put(0, (byte) 1).put(SIZE - 1, (byte) 1);
        Warm.up(i -> copy(buffer, 64));
        AtomicInteger copies = new AtomicInteger();
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Thread copier = new Thread(() -> {
            while (!isOver) {
                try {
                    copy(buffer, SIZE);
                    if (SINK.get(0) != 1 || SINK.get(SIZE - 1) != 1) {
                        throw new AssertionError("copied from freed memory");
                    }
                } catch (IllegalStateException closed) {
                    Thread.yield();
                }
                copies.incrementAndGet();
            }
        });
        copier.setUncaughtExceptionHandler((thread, thrown) -> failure.set(thrown));
        copier.start();
        Await.until(() -> copies.get() > 3);
        print("another scope closes", tryToClose(newScope()));

        boolean isClosed = tryToClose(scope);
        isOver = true;
        copier.join();
        print("closes in the end", isClosed || tryToClose(scope));
        print("failure", failure.get());
    }
}
