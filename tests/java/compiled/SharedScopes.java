// options: --add-modules jdk.incubator.foreign
// modes: comp
import static support.Show.*;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import support.Await;
import support.World;

/** A loop over a memory segment ends when another thread closes its scope. javac would warn of the module. */
public class SharedScopes {
    static final String SPINNER = """
            public class Spinner
                public static spin(LSEGMENT;)V {
                    loop:, aload 0, lconst_1
                    invokestatic jdk/incubator/foreign/MemoryAccess.getByteAtOffset(LSEGMENT;J)B
                    pop, goto loop }
            """.replace("SEGMENT", "jdk/incubator/foreign/MemorySegment");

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
        Method spin = new World(SPINNER).loadClass("Spinner").getMethod("spin", segmentClass);
        Thread spinner = new Thread(() -> {
            try {
                spin.invoke(null, segment);
            } catch (InvocationTargetException | IllegalAccessException e) {
                outcome = e.getCause().getClass();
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
