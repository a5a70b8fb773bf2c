package app;

import java.io.File;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Runs the method that the first argument names, and prints what it throws. */
public class Probes {
    /** Loads the package app by itself, and notes each request for it. */
    static class Noting extends URLClassLoader {
        final List<String> notes = new ArrayList<>();

        Noting(String jar) throws Exception {
            super(new URL[] {new File(jar).toURI().toURL()}, null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            notes.add(name);
            return super.findClass(name);
        }
    }

    public static void main(String[] args) throws Exception {
        try {
            Probes.class.getDeclaredMethod(args[0], String.class).invoke(null, args.length > 1 ? args[1] : null);
        } catch (InvocationTargetException e) {
            System.out.println(e.getCause().getClass());
        }
    }

    static void run(String unused) {
        Main.main(null);
    }

    /** Looks at an object of the template and at new memory, and then writes over both. */
    static void litter(String unused) {
        int[] fresh = new int[50_000];
        System.out.println(System.getProperty("litter") + " " + Arrays.equals(fresh, new int[fresh.length]));
        System.setProperty("litter", "left");
        Arrays.fill(fresh, -1);
    }

    static void runAfter(String signal) throws InterruptedException {
        System.out.println("waiting");
        while (!new File(signal).exists()) {
            Thread.sleep(5);
        }
        System.out.println(Word.get());
    }

    static void inject(String classFile) throws Exception {
        MethodHandles.lookup().defineClass(Files.readAllBytes(Path.of(classFile)));
        Main.main(null);
    }

    static void hideTwice(String classFile) throws Exception {
        byte[] bytes = Files.readAllBytes(Path.of(classFile));
        Class<?> one = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        Class<?> other = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
        System.out.println(one == other || one.getName().equals(other.getName()) || one == Word.class);
        System.out.println(other.getMethod("get").invoke(null));
    }

    static void loadTwice(String jar) throws Exception {
        List<Class<?>> types = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            Noting loader = new Noting(jar);
            try {
                Class.forName("app.Main", true, loader).getMethod("main", String[].class).invoke(null, (Object) null);
                types.add(loader.loadClass("app.Base"));
            } finally {
                System.out.println(loader.notes);
            }
        }
        System.out.println(types.get(0).isInstance(types.get(1).getConstructor().newInstance()));
    }

    static void useInternals(String unused) {
        System.out.println(jdk.internal.misc.VM.isBooted());
    }

    static void provenance(String unused) {
        CodeSource source = Word.class.getProtectionDomain().getCodeSource();
        Package own = Word.class.getPackage();
        System.out.println(source.getLocation() + " " + (source.getCodeSigners() != null) + " "
                + (Word.class.getSigners() != null) + " " + own.isSealed() + " " + own.getImplementationVersion());
    }

    static void draw(String unused) throws Exception {
        Stream.of(new SecureRandom().nextLong(), UUID.randomUUID(), Math.random(), StrictMath.random(),
                ThreadLocalRandom.current().nextLong(), new Random().nextLong(), new SplittableRandom().nextLong(),
                File.createTempFile("draw", null, new File(".")).getName(),
                Files.createTempFile(Path.of("."), null, null).getFileName(),
                new Object().hashCode() + " " + new Object().hashCode()).forEach(System.out::println);
    }

    /** Sets a property, as programs do first thing in main, and then uses what may read it. */
    static void settings(String assignment) {
        if (assignment != null) {
            System.setProperty(assignment.split("=")[0], assignment.split("=")[1]);
        }
        System.out.println(Locale.getDefault() + " " + Locale.getDefault(Locale.Category.FORMAT));
        System.out.println(String.format("%,.2f %2$tB %2$tp %2$tZ", 1234.5, 0L) + " " + "I".toLowerCase());
        System.out.println(JarFile.runtimeVersion() + " " + Path.of("here").toAbsolutePath());
        int[] comparisons = {0};
        Integer[] numbers = Stream.iterate(1, n -> n * 7 % 101).limit(100).toArray(Integer[]::new);
        Arrays.sort(numbers, (a, b) -> {
            comparisons[0]++;
            return a.compareTo(b);
        });
        System.out.println(comparisons[0]);
    }
}
