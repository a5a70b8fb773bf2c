import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;

/**
 * Defines and initialises as many classes as its argument says, to fill the class history. A second
 * argument is the URL that they seem to come from.
 */
public class ManyClasses extends ClassLoader {
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        String template;
        try (InputStream in = ManyClasses.class.getResourceAsStream("Numbered000000.class")) {
            template = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
        ManyClasses loader = new ManyClasses();
        ProtectionDomain domain = args.length < 2 ? null
                : new ProtectionDomain(new CodeSource(new URL(args[1]), (CodeSigner[]) null), null);
        int count = Integer.parseInt(args[0]);
        for (int i = 0; i < count; i++) {
            String name = "Numbered".concat(Integer.toString(1_000_000 + i).substring(1));
            byte[] bytes = template.replace("Numbered000000", name).getBytes(StandardCharsets.ISO_8859_1);
            loader.defineClass(name, bytes, 0, bytes.length, domain);
            Class.forName(name, true, loader);
        }
        System.out.println(count + " classes");
    }
}

/** Copied under other names of the same length. */
class Numbered000000 {
    static final Object STATE = new Object();
}
