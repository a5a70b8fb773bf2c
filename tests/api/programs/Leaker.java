import java.io.File;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Uses memory in the way that args[0] names, up to args[1] MiB, and then prints how that went and idles. */
public class Leaker {
    static List<Object> held = new ArrayList<>();

    static void take(String way, int mebibytes) {
        for (int i = 0; i < mebibytes; i++) {
            if (way.equals("direct")) held.add(ByteBuffer.allocateDirect(1 << 20));
            else if (way.equals("untouched")) held.add(new byte[1 << 20]);
            else for (int j = 0; j < 1024; j++) held.add(new byte[1000]);
        }
    }

    /** Holds as much as it did, while it replaces all of it again and again. */
    static void churn(File until) throws InterruptedException {
        for (int i = 0; !until.exists(); Thread.sleep(1))
            for (int j = 0; j < 256; j++) held.set(i++ % held.size(), new byte[1000]);
    }

    public static void main(String[] args) throws Exception {
        System.out.flush();
        boolean isRefused = false;
        try {
            take(args[0], Integer.parseInt(args[1]));
        } catch (OutOfMemoryError e) {
            isRefused = true;
        }
        if (args[0].equals("drop")) held = null;
        System.out.println(isRefused ? "refused" : "done");
        if (!args[0].equals("steady")) Thread.sleep(Long.MAX_VALUE);
        churn(new File(args[2]));
    }
}
