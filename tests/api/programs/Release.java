/** Prints the release that it runs on. Then it ends, sleeps, or fails on the release that is named. */
public class Release {
    public static void main(String[] args) throws InterruptedException {
        String release = Integer.toString(Runtime.version().feature());
        if (args.length > 0 && args[0].equals(release)) {
            throw new IllegalStateException("broken on " + release);
        }
        System.out.println(release);
        if (args.length > 0) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
