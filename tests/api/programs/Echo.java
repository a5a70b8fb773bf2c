import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Prints what its spec gave it. */
public class Echo {
    public static void main(String[] args) throws IOException {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        out.println("args " + List.of(args));
        out.println("mode " + System.getProperty("mode"));
        out.println("env " + System.getenv());
        out.println("cwd " + System.getProperty("user.dir"));
        out.println("stdin " + new String(System.in.readAllBytes(), StandardCharsets.UTF_8).replace((char) 0, '_'));
        out.println("assertions " + Echo.class.desiredAssertionStatus());
    }
}
