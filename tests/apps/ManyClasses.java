import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Defines and initialises as many classes as its argument says, to fill the class history. */
public class ManyClasses extends ClassLoader {
    public static void main(String[] args) throws IOException, ClassNotFoundException {
        String template;
        try (InputStream in = ManyClasses.class.getResourceAsStream("Numbered000000.class")) {
            template = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
        ManyClasses loader = new ManyClasses();
        int count = Integer.parseInt(args[0]);
        for (int i = 0; i < count; i++) {
            String name = "Numbered".concat(Integer.toString(1_000_000 + i).substring(1));
            byte[] bytes = template.replace("Numbered000000", name).getBytes(StandardCharsets.ISO_8859_1);
            loader.defineClass(name, bytes, 0, bytes.length);
            Class.forName(name, true, loader);
        }
        System.out.println(count + " classes");
    }
}

/** Copied under other names of the same length. */
class Numbered000000 {
    static final Object STATE = new Object();
}
