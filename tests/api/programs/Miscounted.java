/**
 * Has class records that are no loaded classes: a failed load, and work on the template's.
 * With arguments, it names its thread after them, and ends.
 */
public class Miscounted extends ClassLoader {
    public static void main(String[] args) throws InterruptedException {
        Thread.currentThread().setName(String.join(" ", args));
        try {
            new Miscounted().defineClass("Broken", new byte[8], 0, 8);
        } catch (ClassFormatError e) {
            Runnable report = () -> System.out.println(String.format("%s %.1f", "caught", 1.0));
            report.run();
        }
        if (args.length == 0) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
