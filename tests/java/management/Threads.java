// modes: every
import static support.Show.*;

import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;

/** ThreadMXBean: states, held locks, deadlocks, counts and CPU time. */
public class Threads {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();

    static class First {}

    static class Second {}

    static Thread start(String name, Action body) {
        Thread thread = new Thread(() -> attempt(name, body), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void awaitOwner(Thread waiter, Thread owner) throws InterruptedException {
        while (BEAN.getThreadInfo(waiter.getId()).getLockOwnerId() != owner.getId()) {
            Thread.sleep(1);
        }
    }

    static void hold(Object outer, CyclicBarrier barrier, Action inner) throws Throwable {
        synchronized (outer) {
            barrier.await();
            inner.run();
        }
    }

    static void enter(Object lock) {
        synchronized (lock) {
            print("entered");
        }
    }

    static Object names(long[] ids) {
        return ids == null ? null : Arrays.stream(BEAN.getThreadInfo(ids)).map(i -> i.getThreadName()).sorted().toList();
    }

    static void describe(Thread thread) {
        ThreadInfo info = BEAN.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        print(info.getThreadName(), info.getThreadState(), stable(info.getLockName()), info.getLockOwnerName(),
                info.getStackTrace()[0].getMethodName(), stable(Arrays.toString(info.getLockedSynchronizers())));
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            print("  holds", monitor.getClassName(), monitor.getLockedStackDepth(), monitor.getLockedStackFrame());
        }
    }

    public static void main(String[] args) throws Exception {
        print("at first", names(BEAN.findDeadlockedThreads()));
        long started = BEAN.getTotalStartedThreadCount();
        int live = BEAN.getThreadCount(), daemons = BEAN.getDaemonThreadCount();

        Object first = new First(), second = new Second(), third = new First(), bell = new Second();
        CyclicBarrier ab = new CyclicBarrier(2), cd = new CyclicBarrier(2);
        ReentrantLock lock = new ReentrantLock();
        Thread a = start("a", () -> hold(first, ab, () -> enter(second)));
        Thread b = start("b", () -> hold(second, ab, () -> enter(first)));
        Thread c = start("c", () -> hold(third, cd, lock::lock));
        Thread d = start("d", () -> {
            lock.lock();
            cd.await();
            enter(third);
        });
        Thread e = start("e", () -> hold(bell, new CyclicBarrier(1), bell::wait));
        awaitOwner(a, b);
        awaitOwner(b, a);
        awaitOwner(c, d);
        awaitOwner(d, c);
        while (e.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        for (Thread thread : new Thread[] {a, b, c, d, e}) {
            describe(thread);
        }
        print("deadlocked", names(BEAN.findMonitorDeadlockedThreads()), names(BEAN.findDeadlockedThreads()));
        print("counts", BEAN.getTotalStartedThreadCount() - started, BEAN.getThreadCount() - live,
                BEAN.getDaemonThreadCount() - daemons, BEAN.getPeakThreadCount() >= BEAN.getThreadCount(),
                BEAN.dumpAllThreads(false, false).length == BEAN.getAllThreadIds().length);
        print("depth", BEAN.getThreadInfo(a.getId(), 2).getStackTrace().length,
                BEAN.getThreadInfo(a.getId()).getStackTrace().length, BEAN.getThreadInfo(a.getId()).getBlockedCount() > 0);
        print("untimed", BEAN.getThreadInfo(a.getId()).getBlockedTime(), BEAN.getThreadInfo(e.getId()).getWaitedTime());
        BEAN.setThreadContentionMonitoringEnabled(true);
        Thread f = start("f", () -> enter(first)), g = start("g", () -> Thread.sleep(Long.MAX_VALUE));
        while (BEAN.getThreadInfo(f.getId()).getBlockedTime() < 5 || BEAN.getThreadInfo(g.getId()).getWaitedTime() < 5) {
            Thread.sleep(1);
        }
        print("timed", BEAN.getThreadInfo(f.getId()).getWaitedTime(), BEAN.getThreadInfo(g.getId()).getWaitedCount());
        start("brief", () -> {}).join();
        BEAN.resetPeakThreadCount();
        print("peak", BEAN.getPeakThreadCount() - BEAN.getThreadCount());
        print("unknown", BEAN.getThreadInfo(1 << 30), BEAN.getThreadCpuTime(1 << 30));
        while (BEAN.getCurrentThreadUserTime() == 0) {
            Thread.onSpinWait();
        }
        print("time", BEAN.getThreadCpuTime(a.getId()) > 0, BEAN.getThreadUserTime(a.getId()) >= 0,
                BEAN.getCurrentThreadCpuTime() > BEAN.getThreadCpuTime(a.getId()));
    }
}
