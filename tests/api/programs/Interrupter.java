import java.io.IOException;
import java.io.PrintStream;

/** A system class loader that has the program refused a process in the middle of -XshowSettings. */
public class Interrupter extends ClassLoader {
    public Interrupter(ClassLoader parent) {
        super(parent);
        System.setErr(new PrintStream(System.err, true) {
            @Override
            public void print(String text) {
                super.print(text);
                if (text.endsWith("sun.java.command = ")) {
                    try {
                        new ProcessBuilder("true").start();
                    } catch (IOException | SecurityException refused) {
                        return;
                    }
                }
            }
        });
    }
}
