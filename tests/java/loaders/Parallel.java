// modes: every
// tags: sanitize
import static support.Show.*;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import support.Assembler;
import support.Await;

/** The VM locks a loader while it asks for a class, unless the loader is parallel capable. */
public class Parallel {
    static class Serial extends ClassLoader {
        final AtomicInteger defined = new AtomicInteger();
        final Map<String, byte[]> classes;

        Serial(String text) {
            super(null);
            classes = Assembler.assemble(text);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            defined.incrementAndGet();
            return defineClass(name, classes.get(name), 0, classes.get(name).length);
        }
    }

    /** Defines nothing until two threads are inside it at once. */
    static class Meeting extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CyclicBarrier both = new CyclicBarrier(2);

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.")) {
                return super.loadClass(name, resolve);
            }
            try {
                both.await(1, TimeUnit.MINUTES);
            } catch (Exception e) {
                throw new ClassNotFoundException(name, e);
            }
            byte[] bytes = Assembler.assembleOne("public class " + name);
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static Set<String> fromTwoThreads(String... names) throws Exception {
        Meeting loader = new Meeting();
        AtomicInteger next = new AtomicInteger();
        Set<String> outcomes = new java.util.concurrent.ConcurrentSkipListSet<>();
        Await.together(2, () -> {
            try {
                outcomes.add(Class.forName(names[next.getAndIncrement()], false, loader).getName());
            } catch (LinkageError e) {
                outcomes.add(e.getClass().getName());
            }
        });
        return outcomes;
    }

    public static void main(String[] args) throws Exception {
        print("two classes at once", fromTwoThreads("First", "Second"));
        print("one class defined twice at once", fromTwoThreads("Same", "Same"));

        StringBuilder chain = new StringBuilder("public class C0\n");
        for (int i = 1; i < 20; i++) {
            chain.append("public class C" + i + " extends C" + (i - 1) + "\n");
        }
        for (int round = 0; round < 10; round++) {
            Serial loader = new Serial(chain.toString());
            Set<Class<?>> found = ConcurrentHashMap.newKeySet();
            CyclicBarrier start = new CyclicBarrier(8);
            Await.together(8, () -> {
                int first = start.await();
                for (int i = 0; i < 20; i++) {
                    found.add(Class.forName("C" + (first * 7 + i) % 20, true, loader));
                }
            });
            print("eight threads, each class once", found.size(), loader.defined);
        }
    }
}
