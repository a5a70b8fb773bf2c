package guards;

import java.io.IOException;

/** Parent exit|stay: starts processes in the ways that they tend to get away, and prints their ids. */
final class Parent {
    private Parent() {}

    private static final String SLEEPER = "sh -c 'echo $$; exec sleep 120'";

    public static void main(String[] args) throws IOException, InterruptedException {
        StringBuilder ids = new StringBuilder("ids");
        for (String script : new String[] {"exec %s", "%s &", "trap '' TERM HUP; %s", "exec setsid %s", "setsid %s; :",
                "timeout 120 %s; :", "(timeout 120 %s; :) &"}) {
            Process shell = new ProcessBuilder("sh", "-c", script.formatted(SLEEPER)).start();
            ids.append(' ').append(shell.inputReader().readLine());
        }
        System.out.println(ids);
        if (args[0].equals("stay")) {
            Thread.sleep(Long.MAX_VALUE);
        }
    }
}
