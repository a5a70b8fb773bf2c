/** Chatter LIBRARY WAY: prints in turns with chatter.c, and then ends in that way. */
public class Chatter {
    private static native void say(int number);

    private static native void leaveUnfinished();

    private static native void fail();

    private static native void waitForEver();

    public static void main(String[] args) {
        System.load(args[0]);
        Thread daemon = new Thread(Chatter::waitForEver);
        daemon.setDaemon(true);
        for (int i = 1; i <= 2; i++) {
            System.out.println("Java " + i);
            say(i);
        }
        leaveUnfinished();
        switch (args[1]) {
            case "socket" -> {
                String socket = "/tmp/.java_pid" + ProcessHandle.current().pid();
                System.out.println(socket + " " + new java.io.File(socket).exists());
                if (args.length > 2) {
                    daemon.start();
                    while (daemon.getStackTrace().length == 0
                            || !daemon.getStackTrace()[0].isNativeMethod()) {
                        Thread.yield();
                    }
                }
            }
            case "fatal" -> fail();
            case "wait" -> {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
                waitForEver();
            }
            default -> daemon.start();
        }
    }
}
