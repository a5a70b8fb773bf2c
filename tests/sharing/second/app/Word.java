package app;

/** Its two versions have class files of the same size. */
public class Word {
    public static String get() {
        return "two";
    }
}
