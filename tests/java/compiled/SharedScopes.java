// options: --add-modules jdk.incubator.foreign
// releases: 17
// modes: comp
import static support.Show.*;

import java.nio.ByteBuffer;
import support.Await;

/** A loop over a memory segment ends when another thread closes its scope. javac would warn of the module. */
public class SharedScopes {
    static long spin(ByteBuffer buffer) {
        for (long sum = 0;; sum++) {
            if ((sum += buffer.get(1)) < 0) {
                return sum;
            }
        }
    }

    static volatile Object outcome = "still running";

    /** It is refused while the other thread is in the middle of an access. */
    static boolean tryToClose(Object scope) {
        try {
            ((AutoCloseable) scope).close();
            return true;
        } catch (Exception e) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> scopeClass = Class.forName("jdk.incubator.foreign.ResourceScope");
        Class<?> segmentClass = Class.forName("jdk.incubator.foreign.MemorySegment");
        Object scope = scopeClass.getMethod("newSharedScope").invoke(null);
        Object segment = segmentClass.getMethod("allocateNative", long.class, scopeClass).invoke(null, 4096, scope);
        ByteBuffer buffer = (ByteBuffer) segmentClass.getMethod("asByteBuffer").invoke(segment);
        Thread spinner = new Thread(() -> {
            try {
                outcome = spin(buffer);
            } catch (IllegalStateException e) {
                outcome = e.getClass();
            }
        });
        spinner.setDaemon(true);
        spinner.start();
        Await.sleep(500); // Time to be compiled.
        print("closed", Await.until(() -> tryToClose(scope)));
        spinner.join(20_000);
        print("loop", outcome);
    }
}
