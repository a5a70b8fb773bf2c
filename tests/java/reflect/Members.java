// modes: every
import static support.Show.*;

import java.io.IOException;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.annotation.*;
import java.lang.reflect.*;
import java.util.*;

/** Fields, methods, constructors and record components, with their generics and annotations. */
public class Members {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Tag {
        String text() default "h\u00e9\u0000\ud83d\ude00";
        int number() default -7;
        long big() default Long.MIN_VALUE;
        float small() default 1.5f;
        double[] list() default {0.1, Double.NaN};
        Class<?> type() default int[].class;
        Thread.State state() default Thread.State.NEW;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use {
        int value();
    }

    static class Sample<T> extends @Use(1) Object implements Comparable<Sample<T>>, Serializable {
        public static final long CONSTANT = 1;
        static int counter = Integer.parseInt("2");
        @Tag(number = 1) private volatile List<@Use(2) T> items;
        protected transient char[] letters;
        final int fixed = Integer.parseInt("3");

        public Sample() {}

        @Tag private <U> Sample(@Tag(number = 2) U first, long... rest) throws IOException {}

        public int compareTo(Sample<T> other) {
            return 0;
        }

        static synchronized native <E extends Exception> @Use(3) String run(int a, @Tag byte[][] b) throws E;
    }

    record Pair<A>(@Tag(number = 3) A first, @Use(4) int second) {
        Pair {}
    }

    static <T> List<T> sorted(T[] members) {
        return Arrays.stream(members).sorted(Comparator.comparing(Object::toString)).toList();
    }

    static String tag(AnnotatedElement element) {
        Tag tag = element.getAnnotation(Tag.class);
        return tag == null ? "-" : String.valueOf(tag.number());
    }

    public static void main(String[] args) throws Exception {
        for (Class<?> c : List.of(Sample.class, Pair.class, Runnable.class, int[].class, int.class)) {
            print(c.getName(), c.getAnnotatedSuperclass(), c.getFields(), c.getConstructors());
            for (Field f : c.getDeclaredFields()) {
                print("  field", f.toGenericString(), f.getModifiers(), tag(f), f.getAnnotatedType());
            }
            List<Executable> all = new ArrayList<>(sorted(c.getDeclaredConstructors()));
            all.addAll(sorted(c.getDeclaredMethods()));
            for (Executable e : all) {
                print("  code", e.toGenericString(), e.getModifiers(), tag(e), e.getAnnotatedReturnType());
                for (Parameter p : e.getParameters()) {
                    print("    parameter", p, p.isNamePresent(), p.getModifiers(), tag(p));
                }
            }
        }
        for (RecordComponent c : Pair.class.getRecordComponents()) {
            print("component", c, c.getGenericSignature(), c.getAccessor(), tag(c), c.getAnnotatedType());
        }
        for (Method m : sorted(Tag.class.getDeclaredMethods())) {
            print("default", m.getName(), m.getDefaultValue());
        }

        Field counter = Sample.class.getDeclaredField("counter");
        counter.setShort(null, (short) 9);
        print("static", counter.get(null), Sample.counter, counter.getName() == "counter");
        Sample<?> sample = new Sample<>();
        for (Field f : List.of(Sample.class.getDeclaredField("fixed"), Sample.class.getField("CONSTANT"),
                Pair.class.getDeclaredField("second"))) {
            f.setAccessible(true);
            attempt("set final", () -> f.set(f.getName().equals("second") ? new Pair<>(1, 2) : sample, 4));
        }
        print("serial version", ObjectStreamClass.lookup(Sample.class).getSerialVersionUID());
        print("filtered", Class.class.getDeclaredFields().length, ClassLoader.class.getDeclaredFields());
    }
}
