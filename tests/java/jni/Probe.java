// modes: every verify
// tags: slice
import static support.Show.*;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** JNI, through the library in native/probe.c. */
public class Probe {
    static double real = 5;
    short small = -3;
    Object text;

    static class Derived extends Probe {
        Derived(short value) {
            small = value;
        }

        @Override
        public String toString() {
            return "derived " + small;
        }
    }

    @Override
    public String toString() {
        return "base";
    }

    static String join(byte b, long j, float f, Object o, double d) {
        System.gc();
        return b + " " + j + " " + f + " " + o + " " + d;
    }

    static native int count();
    static native int emptyEntries();
    static native int registered(int value);
    static native void missing(int[] a, String b);
    static native String many(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o,
            double d2, float f2, long j2);
    static native String most(byte a, float b, short c, double d, char e, float f, long g, double h, byte i, float j,
            short k, double l, char m, float n, long o, double p, boolean q, float r, int s, double t, String u,
            float v, int w);
    static native Class<?> find(String name);
    static native byte over_loaded\u00e9(int value);
    static native float over_loaded\u00e9(String[] array);
    synchronized native void fields();
    static native Object[] calls(Class<?> derived);
    static native Object invoke(Method method, Object receiver);
    static native String strings(String text);
    static native long[] arrays(int[] array);
    static native ByteBuffer buffer(ByteBuffer from);
    static native void fail(int how, Object object);
    static native Throwable catching(Runnable runnable);
    static native Object locals(Runnable collect);
    static native void keep(Object strongly, Object weakly);
    static native Object kept(boolean weakly);
    static native void inNativeThread(Runnable runnable);
    static native Class<?> define(ClassLoader loader, byte[] bytes);

    public static void main(String[] args) throws Exception {
        Path classes = Path.of(Probe.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        show("before loading", Probe::count);
        thrownBy("no library", () -> System.load(classes.resolve("none.so").toString()));
        thrownBy("not a library", () -> System.load(classes.resolve("Probe.class").toString()));
        System.load(classes.resolveSibling("libjni_probe.so").toString());

        print("binding", count(), count(), emptyEntries(), registered(4), over_loaded\u00e9(200),
                over_loaded\u00e9(new String[3]));
        attempt("missing", () -> missing(null, null));
        print("arguments", many(true, (byte) -1, '\uffff', (short) -2, -3, 1L << 40, 0.5f, -0.25, null, 7, 8, -9));
        print("more arguments", most((byte) -1, 2, (short) -3, 4, '\uffff', 6, -7, 8, (byte) -9, 10, (short) -11, 12,
                '\u8000', 14, 1L << 50, 16, true, 18, -19, 20, "text", 22, -23));
        for (String name : new String[] {"[[I", "[LProbe;", "LProbe;", "java.lang.String", "I", "[Lno/Such;", ""}) {
            show("finding " + name, () -> find(name));
        }
        Probe probe = new Probe();
        probe.fields();
        print("fields", probe.small, real, probe.text);
        print("calls", calls(Derived.class));
        print("interface", invoke(CharSequence.class.getMethod("toString"), new StringBuilder("built")));
        print("strings", strings("a\u0000\u20ac\u00e9\ud83d\ude00").chars().toArray());
        int[] array = {1, 2, 3};
        print("arrays", arrays(array), array);
        print("buffers", buffer(ByteBuffer.allocateDirect(4).putInt(77)).getInt(), buffer(ByteBuffer.allocate(4)));
        for (int how = 0; how <= 8; how++) {
            int chosen = how;
            attempt("failure " + how, () -> fail(chosen, "text"));
        }
        print("caught", catching(() -> {}), (Object) catching(() -> fail(0, null)).getStackTrace());
        print("locals", locals(System::gc));

        keepOneObjectBothWays();
        System.gc();
        print("kept", kept(false), kept(true) == kept(false));
        keep(null, null);
        System.gc();
        print("released", kept(false), kept(true));

        Thread[] attached = new Thread[1];
        inNativeThread(() -> {
            Thread thread = attached[0] = Thread.currentThread();
            System.gc();
            print("in thread", thread.getName(), thread.getPriority(), thread.getThreadGroup().getName(),
                    thread.isDaemon(), thread.isAlive(), count(), new Error().getStackTrace());
        });
        print("detached", attached[0].isAlive());

        ClassLoader loader = new ClassLoader() {};
        Class<?> copy = define(loader, Files.readAllBytes(classes.resolve("Probe.class")));
        print("defined", copy, copy.getClassLoader() == loader);
        thrownBy("malformed", () -> define(loader, new byte[3]));
    }

    static void keepOneObjectBothWays() {
        Object object = new StringBuilder("object");
        keep(object, object);
    }
}
