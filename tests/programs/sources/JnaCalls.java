import com.sun.jna.Callback;
import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** JNA calls the C library, which sees the program's own process and calls back. */
public class JnaCalls {
    public interface Comparison extends Callback {
        int invoke(Pointer a, Pointer b);
    }

    public interface Routine extends Callback {
        Pointer invoke(Pointer argument);
    }

    @Structure.FieldOrder({"quotient", "remainder"})
    public static class Division extends Structure implements Structure.ByValue {
        public int quotient, remainder;
    }

    public interface C extends Library {
        String getenv(String name);
        int getpid();
        int access(String path, int mode) throws LastErrorException;
        int snprintf(ByteBuffer text, long capacity, String format, Object... values);
        Division div(int dividend, int divisor);
        void qsort(int[] items, long count, long size, Comparison comparison);
        int pthread_create(PointerByReference thread, Pointer attributes, Routine routine, Pointer argument);
        int pthread_join(Pointer thread, PointerByReference result);
    }

    public interface Jvm extends Library {
        int JNI_GetCreatedJavaVMs(Pointer vms, int capacity, IntByReference count);
    }

    static class Direct {
        static native double cbrt(double x);

        static {
            Native.register("m");
        }
    }

    static void context(C c) throws Exception {
        System.out.println("environment " + c.getenv("TZ") + " " + c.getenv("PATH"));
        System.out.println("pid " + (c.getpid() == ProcessHandle.current().pid()));
        System.out.println("relative file " + c.access(Files.createFile(Path.of("made")).toString(), 0));
        try {
            c.access("missing", 0);
        } catch (LastErrorException e) {
            System.out.println("errno " + e.getErrorCode());
        }
        IntByReference count = new IntByReference();
        int status = Native.load("jvm", Jvm.class).JNI_GetCreatedJavaVMs(new Memory(8), 1, count);
        System.out.println("VMs " + status + " " + count.getValue());
    }

    static void callbacks(C c) {
        int[] items = {5, -1, 3, 2};
        c.qsort(items, items.length, Integer.BYTES, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
        System.out.println("sorted " + Arrays.toString(items));

        Thread[] seen = new Thread[1];
        Routine routine = argument -> {
            seen[0] = Thread.currentThread();
            System.gc();
            return argument.share(1);
        };
        PointerByReference thread = new PointerByReference(), result = new PointerByReference();
        c.pthread_create(thread, null, routine, new Pointer(41));
        c.pthread_join(thread.getValue(), result);
        System.out.println("native thread " + Pointer.nativeValue(result.getValue()) + " " + seen[0].isAlive());
        java.lang.ref.Reference.reachabilityFence(routine);
    }

    public static void main(String[] args) throws Exception {
        C c = Native.load("c", C.class);
        context(c);
        ByteBuffer text = ByteBuffer.allocate(32);
        int length = c.snprintf(text, text.capacity(), "%s %d %.2f", "é", -7, 0.5);
        Division division = c.div(17, 5);
        System.out.println(new String(text.array(), 0, length) + " " + division.quotient + " " + division.remainder + " "
                + Direct.cbrt(27));
        callbacks(c);

        Native.setProtected(true);
        try {
            new Pointer(8).getInt(0);
        } catch (Error e) {
            System.out.println("protected " + e.getMessage());
        }
    }
}
