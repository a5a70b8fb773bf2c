import java.nio.charset.Charset;
import java.util.Locale;

/** Prints its locale and charset, and the properties that its arguments name. */
public class Inherited {
    public static void main(String[] args) {
        System.out.print(Locale.getDefault() + " " + Charset.defaultCharset());
        for (String key : args) {
            System.out.print(" " + System.getProperty(key));
        }
        System.out.println();
    }
}
