// options: -Xmx32m
// timeout: 300
import static support.Show.print;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import support.Assembler;

/**
 * Makes and drops 100,000 loaders. Their classes have about 400 MB of class files in all, so the
 * process stays small only if metadata is freed. One call site sees every class.
 *
 * The size of java is no standard, as it varies by tens of MiB from run to run. So only the sum is
 * compared, and the limits on memory bind Atoll.
 */
public class ManyLoaders {
    static class Disposable extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static long residentMiB() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
    }

    public static void main(String[] args) throws Exception {
        byte[][] versions = new byte[3][];
        for (int i = 0; i < versions.length; i++) {
            versions[i] = Assembler.assembleOne("""
                    public class Plugin implements java/util/function/IntSupplier
                        %s
                        public getAsInt()I { bipush %d, ireturn }
                        public ballast()V { ldc "%s", pop, return }
                    """.formatted("public other()String\n".repeat(i % 2), i + 1, "x".repeat(4000)));
        }

        long sum = 0;
        long[] peaks = new long[2];
        for (int i = 1; i <= 100_000; i++) {
            Class<?> plugin = new Disposable().define(versions[i % versions.length]);
            sum += ((IntSupplier) plugin.getConstructor().newInstance()).getAsInt();
            if (i % 500 == 0) {
                int half = (i - 1) / 50_000;
                peaks[half] = Math.max(peaks[half], residentMiB());
            }
        }
        print("sum", sum);
        boolean isFlat = peaks[1] < peaks[0] + 24 && peaks[1] < 200;
        if (!isFlat && System.getProperty("java.vm.vendor").equals("Atoll")) {
            throw new AssertionError("memory grows: " + peaks[0] + " MiB, then " + peaks[1]);
        }
    }
}
