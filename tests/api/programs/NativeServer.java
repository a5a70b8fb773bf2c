/** Prints a port on which native code serves one connection. The property "library" is native_server.c. */
public class NativeServer {
    private static native int listen();

    private static native void serve();

    private static native void serveAside();

    public static void main(String[] args) throws InterruptedException {
        System.load(System.getProperty("library"));
        if (args[0].equals("aside")) {
            serveAside();
        } else {
            System.out.println(listen());
            serve();
        }
        Thread.sleep(Long.MAX_VALUE);
    }
}
