import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Virtuals SCENE: has virtual threads do that, and prints a line. It reflects, since 17's javac compiles it. */
public class Virtuals {
    static volatile long sink;

    static class Late {
        static final long LOADED = System.nanoTime();
    }

    interface Task {
        void run() throws Exception;
    }

    static Thread start(String name, Task task) throws ReflectiveOperationException {
        Class<?> builder = Class.forName("java.lang.Thread$Builder");
        Object named = builder.getMethod("name", String.class).invoke(Thread.class.getMethod("ofVirtual").invoke(null), name);
        Method start = builder.getMethod("start", Runnable.class);
        return (Thread) start.invoke(named, (Runnable) () -> {
            try {
                task.run();
            } catch (InterruptedException e) {
                System.out.println(name + " gave up");
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
    }

    static void spin() {
        for (;;) {
            sink++;
        }
    }

    /** Each takes its own lock, and then the other's. A lock that is no ReentrantLock is a monitor. */
    static Task crosswise(Object own, Object other, CountDownLatch both) {
        return () -> holding(own, () -> {
            both.countDown();
            both.await();
            holding(other, Thread::yield);
        });
    }

    static void holding(Object lock, Task task) throws Exception {
        if (lock instanceof ReentrantLock reentrant) {
            reentrant.lockInterruptibly();
            try {
                task.run();
            } finally {
                reentrant.unlock();
            }
        } else {
            synchronized (lock) {
                task.run();
            }
        }
    }

    static Thread deadlock(Object left, Object right) throws ReflectiveOperationException {
        CountDownLatch both = new CountDownLatch(2);
        start("left", crosswise(left, right, both));
        return start("right", crosswise(right, left, both));
    }

    static long depth(int left, long value, CountDownLatch gate) throws InterruptedException {
        if (left > 0) {
            return depth(left - 1, value + left, gate) + Long.toString(value).length();
        }
        gate.await();
        return value;
    }

    /** They wait until a byte comes on standard input. */
    static void crowd(int count) throws ReflectiveOperationException, IOException, InterruptedException {
        CountDownLatch gate = new CountDownLatch(1);
        long[] results = new long[count];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            threads.add(start("", () -> results[index] = depth(index % 20, index, gate)));
        }
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        System.out.println("parked");
        System.in.read();
        gate.countDown();
        for (int i = 0; i < count; i++) {
            threads.get(i).join();
            if (results[i] != depth(i % 20, i, gate)) {
                throw new AssertionError("thread " + i);
            }
        }
        System.out.println("right");
    }

    public static void main(String[] args) throws Exception {
        Thread right = null;
        switch (args[0]) {
            case "crowd" -> {
                crowd(Integer.parseInt(args[1]));
                return;
            }
            case "flood" -> {
                for (List<Thread> threads = new ArrayList<>();;) {
                    threads.add(start("", LockSupport::park));
                }
            }
            case "busy" -> {
                start("latecomer", () -> sink = Late.LOADED).join();
                start("spinner", Virtuals::spin);
                start("sleeper", () -> Thread.sleep(1_000_000));
            }
            case "locks" -> right = deadlock(new ReentrantLock(), new ReentrantLock());
            case "monitors" -> right = deadlock(new Object(), new Object());
            default -> right = deadlock(new ReentrantLock(), new Object());
        }
        System.out.println("started");
        System.in.read();
        right.interrupt();
        LockSupport.park();
    }
}
