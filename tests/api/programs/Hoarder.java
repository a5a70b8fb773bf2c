import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

/**
 * Makes the VM hold memory outside the heap, in the way that its argument names. Prints how far it
 * came and what stopped it. With a second argument, it then sleeps.
 */
public class Hoarder {
    static final List<Object> kept = new ArrayList<>();
    static long count;

    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) {
            super(parent);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** A class with methods that take an Object and have the same code, and a few locals. */
    static byte[] classFile(String name, String superName, int methods, int flags, byte[] code) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xcafebabe);
        out.writeInt(49);
        out.writeShort(7 + methods);
        for (String text : List.of(name, superName, "(Ljava/lang/Object;)V", "Code")) {
            out.writeByte(1);
            out.writeUTF(text);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2});
        for (int i = 0; i < methods; i++) {
            out.writeByte(1);
            out.writeUTF("m".concat(Integer.toString(i)));
        }
        out.write(new byte[] {0, 0x21, 0, 5, 0, 6, 0, 0, 0, 0});
        out.writeShort(methods);
        for (int i = 0; i < methods; i++) {
            for (int word : new int[] {flags, 7 + i, 3, 1, 4}) {
                out.writeShort(word);
            }
            out.writeInt(12 + code.length);
            out.writeInt(0x0002_0002);
            out.writeInt(code.length);
            out.write(code);
            out.writeInt(0);
        }
        out.writeShort(0);
        return bytes.toByteArray();
    }

    static final String OBJECT = "java/lang/Object";
    static final int PUBLIC = 1, PUBLIC_STATIC = 9;
    static final byte ALOAD_0 = 0x2a, GOTO = (byte) 0xa7, RETURN = (byte) 0xb1, MONITORENTER = (byte) 0xc2;

    static Class<?> emptyClass(ClassLoader parent) throws IOException {
        Class<?> empty = new Loader(parent).define(classFile("Empty", OBJECT, 0, 0, null));
        kept.add(empty);
        return empty;
    }

    static void deepen(Class<?> type, int dimensions) {
        for (int i = 0; i < dimensions; i++, count++) {
            type = type.arrayType();
        }
    }

    static void jdkArrays() throws Exception {
        try (Stream<Path> files = Files.list(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java/util"))) {
            for (String name : files.map(file -> file.getFileName().toString()).toList()) {
                if (name.endsWith(".class")) {
                    deepen(Class.forName("java.util.".concat(name.replace(".class", "")), false, null), 255);
                }
            }
        }
    }

    static void ownArrays() throws Exception {
        for (int i = 0; i < 500; i++) {
            deepen(emptyClass(null), 255);
        }
    }

    static void droppedArrays() throws Exception {
        for (int i = 0; i < 200; i++) {
            deepen(emptyClass(null), 255);
            kept.clear();
        }
    }

    static int kindOf(Object array) {
        return array instanceof long[][][][][] ? 2 : array instanceof String[][][][] ? 1 : 0;
    }

    /** Runs long enough to be compiled. Half of its arrays have classes that it found by itself. */
    static void hotArrays() {
        for (int i = 0; i < 300_000; i++) {
            count += kindOf(new String[1][][][]) + kindOf(Array.newInstance(long.class, 0, 0, 0, 0, 0));
        }
    }

    static void ids() throws Exception {
        for (;;) {
            deepen(emptyClass(null), 100);
        }
    }

    /** Each subclass is a few bytes, and gets a vtable of 160 kB. */
    static void tables() throws Exception {
        Loader loader = new Loader(null);
        loader.define(classFile("Wide", OBJECT, 20_000, PUBLIC, new byte[] {RETURN}));
        for (; count < 500; count++) {
            String name = "Sub".concat(Long.toString(count));
            loader.define(classFile(name, "Wide", 0, 0, null));
            Class.forName(name, true, loader);
        }
    }

    /** The class fits, but not the code that its methods are translated into. */
    static void code() throws Exception {
        ByteBuffer jumps = ByteBuffer.allocate(60_001);
        while (jumps.remaining() > 1) {
            jumps.put(GOTO).putShort((short) 3);
        }
        Class<?> large = new Loader(null).define(classFile("Large", OBJECT, 50, PUBLIC_STATIC, jumps.put(RETURN).array()));
        for (; count < 50; count++) {
            large.getMethod("m".concat(Long.toString(count)), Object.class).invoke(null, large);
        }
    }

    static void monitors() throws Exception {
        byte[] loop = {ALOAD_0, MONITORENTER, GOTO, -1, -2};
        new Loader(null).define(classFile("Locker", OBJECT, 1, PUBLIC_STATIC, loop))
                .getMethod("m0", Object.class).invoke(null, kept);
    }

    static void strings() {
        for (; count < 1_000_000; count++) {
            kept.add(Long.toString(count).intern());
        }
    }

    static void path() {
        new File("x".repeat(20 << 20)).exists();
    }

    /** Neither mistake needs a copy. */
    static void mistakes() {
        try {
            Class.forName("x".repeat(20 << 20));
        } catch (ClassNotFoundException expected) {
            count++;
        }
        try {
            new Loader(null).define(new byte[20 << 20]);
        } catch (ClassFormatError expected) {
            count++;
        }
    }

    static void loaderChain() throws Exception {
        for (ClassLoader parent = null; count < 10_000; count++) {
            parent = emptyClass(parent).getClassLoader();
        }
    }

    static void lockAll(int left, CountDownLatch deepest) throws InterruptedException {
        synchronized (new Object()) {
            if (left > 0) {
                lockAll(left - 1, deepest);
            }
            deepest.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    static void locks() throws Exception {
        CountDownLatch deepest = new CountDownLatch(1);
        new Thread(null, () -> {
            try {
                lockAll(3000, deepest);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }, "locker", 4 << 20).start();
        deepest.await();
    }

    public static void main(String[] args) throws Exception {
        Throwable end = null;
        try {
            Hoarder.class.getDeclaredMethod(args[0]).invoke(null);
        } catch (InvocationTargetException thrown) {
            for (end = thrown; end.getCause() != null;) {
                end = end.getCause();
            }
        }
        System.out.println(Long.toString(count).concat(" ").concat(end == null ? "done" : end.toString()));
        if (args.length > 1) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
