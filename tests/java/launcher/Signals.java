// tags: launcher
import static support.Launcher.*;
import static support.Show.print;

import java.io.BufferedReader;

/** Signals end a program as they end java, and a closed output is an error that it can see. */
public class Signals {
    public static class Waiter {
        public static void main(String[] args) throws InterruptedException {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
            sun.misc.Signal.handle(new sun.misc.Signal("WINCH"), signal -> System.exit(signal.getNumber()));
            System.out.println("ready");
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    public static class Writer {
        public static void main(String[] args) {
            while (!System.out.checkError()) {
                System.out.println("more");
            }
            System.exit(5);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String signal : new String[] {"TERM", "INT", "HUP", "WINCH"}) {
            ProcessBuilder builder = command("-cp", ownClassPath(), "Signals$Waiter");
            builder.command().addAll(0, java.util.List.of("env", "--default-signal"));
            Process process = builder.start();
            BufferedReader out = process.inputReader();
            print(signal, out.readLine());
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start().waitFor();
            print(signal, out.readLine(), process.waitFor());
        }

        Process dumped = command("-cp", ownClassPath(), "Signals$Waiter").start();
        print("QUIT", dumped.inputReader().readLine());
        new ProcessBuilder("sh", "-c", "kill -QUIT " + dumped.pid()).start().waitFor();
        print("dump", dumped.inputReader().lines().anyMatch(line -> line.startsWith("\tat Signals$Waiter.main(")));
        dumped.toHandle().destroy();
        print("goes on", dumped.inputReader().lines().anyMatch("hook ran"::equals), dumped.waitFor());

        Process writer = command("-cp", ownClassPath(), "Signals$Writer").start();
        print("writer", writer.inputReader().readLine());
        writer.getInputStream().close();
        print("after its reader has gone", writer.waitFor());
    }
}
