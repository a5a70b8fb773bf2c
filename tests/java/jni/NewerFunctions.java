// releases: 21 25
// options: -Djava.library.path=$LIBRARIES
// compare: stderr
import static support.Show.*;

import java.nio.ByteBuffer;

/** What JNI has gained since 17, and the warning about native access; see native/newer.c. */
public class NewerFunctions {
    static native int version();
    static native int ask(int version);
    static native boolean isVirtual(Object object);
    static native long utfLength(String text);
    static native ByteBuffer buffer(long capacity);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jni_newer");
        print("version", Integer.toHexString(version()));
        for (int major : new int[] {10, 11, 19, 20, 21, 22, 24, 25}) {
            print("GetEnv", major, ask(major << 16));
        }
        Thread thread = Thread.startVirtualThread(() -> print("itself", isVirtual(Thread.currentThread())));
        thread.join();
        print("virtual", isVirtual(thread), isVirtual(Thread.currentThread()), isVirtual(null), isVirtual("text"));
        if (version() >= 24 << 16) {
            print("length", utfLength(""), utfLength("a\0ß산😀"));
        }
        for (long capacity : new long[] {8, 0, -1, 1L << 31}) {
            show("buffer of " + capacity, () -> buffer(capacity));
        }
    }
}
