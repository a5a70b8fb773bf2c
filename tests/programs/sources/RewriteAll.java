import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.math.BigInteger;
import java.security.ProtectionDomain;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** An agent changes every method of every class, as it is loaded and again and again while threads run it. */
public class RewriteAll {
    static final Executor NEWEST_THREADS = newestThreads();
    static Instrumentation agent;
    static volatile int round;
    static volatile boolean isOver;

    static class Marker extends MethodVisitor {
        Marker(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitCode() {
            super.visitCode();
            super.visitLdcInsn(round);
            super.visitInsn(Opcodes.POP);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            super.visitMaxs(stack + 1, locals);
        }
    }

    static byte[] rewrite(byte[] bytes) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes) {
            /** Hides the version from the check that refuses those after ASM's own time. */
            @Override
            public short readShort(int offset) {
                return offset == 6 ? Opcodes.V17 : super.readShort(offset);
            }
        }.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int flags, String name, String type, String generic, String[] thrown) {
                return new Marker(super.visitMethod(flags, name, type, generic, thrown));
            }
        }, 0);
        return writer.toByteArray();
    }

    static void retransformAll() throws UnmodifiableClassException {
        List<Class<?>> classes = new ArrayList<>(Arrays.<Class<?>>asList(agent.getAllLoadedClasses()));
        classes.removeIf(each -> !agent.isModifiableClass(each));
        agent.retransformClasses(classes.toArray(new Class<?>[0]));
    }

    public static void premain(String options, Instrumentation given) throws Exception {
        agent = given;
        /* Loads what the transformer needs. */
        rewrite(ClassLoader.getSystemResourceAsStream("java/lang/String.class").readAllBytes());
        agent.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return rewrite(bytes);
            }
        }, true);
        retransformAll();
    }

    static synchronized int lineOfFailure() {
        try {
            return Integer.parseInt("x");
        } catch (NumberFormatException e) {
            return e.getStackTrace()[1].getLineNumber();
        }
    }

    /** Virtual threads, in a release that has them. */
    static Executor newestThreads() {
        try {
            return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (ReflectiveOperationException e) {
            return task -> new Thread(task).start();
        }
    }

    static boolean keepsItsThread() {
        Thread self = Thread.currentThread();
        LockSupport.parkNanos(1000);
        return IntStream.range(0, 200).peek(i -> Thread.yield()).allMatch(i -> Thread.currentThread() == self);
    }

    static String work() {
        Map<String, List<Integer>> groups =
                IntStream.range(0, 2000).boxed().collect(Collectors.groupingBy(i -> String.format("%x", i % 37)));
        return new TreeMap<>(groups).toString().replaceAll("[13]+", "_").hashCode()
                + " " + BigInteger.valueOf(7).pow(300).toString().hashCode()
                + " " + CompletableFuture.supplyAsync(() -> LocalDate.of(2020, 1, 1).plusDays(400)).join()
                + " " + lineOfFailure()
                + " " + CompletableFuture.supplyAsync(RewriteAll::keepsItsThread, NEWEST_THREADS).join();
    }

    public static void main(String[] args) throws Exception {
        Set<String> results = ConcurrentHashMap.newKeySet();
        results.add(work());
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            workers.add(CompletableFuture.runAsync(() -> {
                while (!isOver) {
                    results.add(work());
                }
            }, task -> new Thread(task).start()));
        }
        for (round = 1; round <= 2; round++) {
            Thread.sleep(500);
            retransformAll();
            System.gc();
        }
        isOver = true;
        workers.forEach(CompletableFuture::join);
        System.out.println(results);
    }
}
