// options: -Xmx48m
// modes: every comp deopt
import static support.Show.*;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import support.Warm;

/** The collector finds and moves whatever compiled code holds, and can stop any of its loops. */
public class Collecting {
    static class Cell {
        final int value;
        Cell next;

        Cell(int value, Cell next) {
            this.value = value;
            this.next = next;
        }
    }

    static volatile Object sink;

    static Cell escaped(int value) {
        Cell cell = new Cell(value, null);
        sink = cell;
        return cell;
    }

    static void litter(int n) {
        sink = new byte[500];
        if (n % 8000 == 7999) {
            System.gc();
        }
    }

    /** More references than registers, among numbers that look like them. */
    static long crowded(int n, Cell a, Cell b, Cell c, Cell d, Cell e, Cell f, Cell g) {
        Cell h = escaped(n), i = escaped(n + 1), j = escaped(n + 2), k = escaped(n + 3), l = escaped(n + 4);
        Cell m = escaped(n + 5), o = escaped(n + 6), p = escaped(n + 7), local = new Cell(n, escaped(3));
        int[] numbers = {n, n * 8, n << 12};
        sink = numbers;
        long sum = 0;
        for (int at = 0; at < numbers.length; at++) {
            litter(n + at);
            sum += numbers[at] + a.value + b.value + c.value + d.value + e.value + f.value + g.value + h.value;
            sum = sum * 31 + i.value + j.value + k.value + l.value + m.value + o.value + p.value + local.next.value;
        }
        return sum;
    }

    static long total;

    /** Young objects that only old ones refer to, by every kind of store. */
    static void barriers() {
        Cell[] old = new Cell[1000];
        for (int i = 0; i < old.length; i++) {
            old[i] = new Cell(i, null);
        }
        Cell[] elements = new Cell[old.length];
        System.gc();
        Warm.up(n -> {
            old[n % 1000].next = new Cell(n, null);
            elements[n * 7 % 1000] = new Cell(n, null);
            last = new Cell(n, n % 5 == 0 ? null : last);
            sink = new byte[500];
            Cell field = old[(n + 1) % 1000].next, element = elements[(n + 1) * 7 % 1000];
            total += (field == null ? 0 : field.value) + (element == null ? 0 : element.value) + last.value;
        });
        print("barriers", total);
    }

    static Cell last;

    static boolean survives(int n) {
        Object kept = new Object();
        WeakReference<Object> weak = new WeakReference<>(kept);
        litter(n);
        boolean isAlive = weak.get() != null;
        Reference.reachabilityFence(kept);
        return isAlive;
    }

    static void collectIf(boolean collects) {
        if (collects) {
            System.gc();
        }
    }

    /** The reference never leaves this method, and is weak all the same. */
    static int countSurvivors(boolean collects) {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        collectIf(collects);
        Object referent = weak.get();
        sink = referent;
        return referent == null ? 0 : 1;
    }

    static volatile boolean isDone;

    /** Neither loop calls or allocates, and the one over the referent must read it each time. */
    static void stopsLoops() throws InterruptedException {
        Object[] holder = {new Object()};
        WeakReference<Object> weak = new WeakReference<>(holder[0]);
        int[] numbers = new int[1000];
        Thread counted = new Thread(() -> {
            for (int i = 0; i < Integer.MAX_VALUE && !isDone; i++) {
                for (int j = 0; j < numbers.length; j++) {
                    numbers[j] += i;
                }
            }
        });
        Thread watching = new Thread(() -> {
            while (!weak.refersTo(null)) {}
        });
        counted.start();
        watching.start();
        Thread.sleep(60);
        holder[0] = null;
        while (watching.isAlive()) {
            System.gc();
            watching.join(10);
        }
        isDone = true;
        counted.join();
        print("loops", numbers[0] == numbers[999]);
    }

    static int fill(List<long[]> kept, int count) {
        int made = 0;
        try {
            for (; made < count; made++) {
                kept.add(new long[count > 1 ? 1000 : 1]);
            }
        } catch (OutOfMemoryError e) {
            made -= kept.size() + 1;
            kept.clear();
        }
        return made;
    }

    public static void main(String[] args) throws InterruptedException {
        Warm.up(n -> total += crowded(n, escaped(1), escaped(2), escaped(3), escaped(4), escaped(5), escaped(6), escaped(n)));
        print("crowded", total);
        barriers();
        Warm.up(n -> total += survives(n) ? 0 : 1);
        print("fence", total);
        Warm.up(n -> countSurvivors(n < 100 && n % 2 == 0));
        print("local reference", countSurvivors(true));
        stopsLoops();
        Warm.up(n -> fill(new ArrayList<>(), 1));
        print("out of memory", fill(new ArrayList<>(), Integer.MAX_VALUE));
    }
}
