// modes: stress
import static support.Show.print;

/** Each way to push a constant, and the identity of string constants. */
public class Constants {
    static class Other {
        static String word() {
            return "atoll";
        }
    }

    public static void main(String[] args) {
        print("iconst", -1, 0, 1, 2, 3, 4, 5);
        print("bipush", -128, -2, 6, 127);
        print("sipush", -32768, -129, 128, 32767);
        print("ldc", -32769, 32768, Integer.MIN_VALUE, -0f, 2.5f, Float.NaN);
        print("lconst, fconst, dconst", 0L, 1L, 0f, 1f, 2f, 0.0, 1.0);
        print("ldc2_w", -1L, 0xffffffffL, Long.MIN_VALUE, -0.0, Double.MIN_VALUE);
        print("class", String.class, int[][].class, Other[].class, void.class);
        print("null", (Object) null);

        for (String text : new String[] {"", "a\0b", "é", "\u0100", "한글", "😀", "\ud800", "\uffff"}) {
            int[] units = new int[text.length()];
            for (int i = 0; i < units.length; i++) {
                units[i] = text.charAt(i);
            }
            String copy = new String(text.toCharArray());
            print("string", units, text.hashCode(), copy.equals(text), copy.intern() == text);
        }
        print("one object in two classes", "atoll" == Other.word());
        String built = new StringBuilder("never seen ").append("before").toString();
        print("interned before its literal", built.intern() == built, built == "never seen before");
        print("shared with the class library", "true" == Boolean.toString(true));
    }
}
