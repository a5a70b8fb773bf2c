// modes: stress every verify
// tags: sanitize

/** The least that a program can ask of a VM: start, print a line and end. */
public class Minimal {
    public static void main(String[] args) {
        System.out.println("main ran");
    }
}
