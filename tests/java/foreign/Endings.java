// releases: 21 25
// preview: 21
// options: -Dlibraries=$LIBRARIES
// tags: launcher full
import static java.lang.foreign.ValueLayout.*;
import static linking.Native.*;
import static support.Show.*;

import java.lang.foreign.*;
import java.util.concurrent.CountDownLatch;
import support.Await;
import support.Launcher;

/** How a program ends in or beside a foreign call. */
public class Endings {
    static final CountDownLatch CALLED = new CountDownLatch(1000);

    public static int fail(int n) {
        throw new IllegalStateException("thrown in an upcall");
    }

    public static int exit(int n) {
        System.exit(n);
        return 0;
    }

    public static int count(int n) {
        CALLED.countDown();
        return n;
    }

    static MemorySegment unary(String name) {
        return stub(Endings.class, name, FunctionDescriptor.of(JAVA_INT, JAVA_INT), Arena.global());
    }

    static void end(String how) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        link("greet", FunctionDescriptor.ofVoid(ADDRESS)).invoke(text(Arena.global(), "buffered"));
        switch (how) {
            case "fail", "exit" -> link("apply", JAVA_INT, ADDRESS, JAVA_INT).invoke(unary(how), 3);
            case "fail on a thread" -> link("apply_on_threads", JAVA_INT, ADDRESS).invoke(unary("fail"));
            case "critical" -> link("apply", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT), critical())
                    .invoke(unary("count"), 3);
            case "exit in C" -> link("exit", FunctionDescriptor.ofVoid(JAVA_INT)).invoke(5);
            default -> {
                MemorySegment flag = Arena.global().allocate(JAVA_INT);
                Thread.ofPlatform().daemon().start(() -> show("returned",
                        () -> link("await_flag", JAVA_INT, ADDRESS).invoke(flag)));
                link("apply_for_ever", FunctionDescriptor.ofVoid(ADDRESS)).invoke(unary("count"));
                CALLED.await();
                Await.until(() -> flag.get(JAVA_INT, 0) == 1);
            }
        }
    }

    static Process start(String how) throws Exception {
        return Launcher.command("--enable-preview", "--enable-native-access=ALL-UNNAMED", "-XX:-CreateCoredumpOnCrash",
                "-XX:ErrorFile=/dev/null", "-Dlibraries=" + System.getProperty("libraries"),
                "-cp", Launcher.ownClassPath(), "Endings", how).start();
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 0) {
            end(args[0]);
            return;
        }
        for (String how : new String[] {"fail", "fail on a thread", "exit", "exit in C", "beside calls"}) {
            Process process = start(how);
            System.out.write(process.getInputStream().readAllBytes());
            print("status", process.waitFor(),
                    new String(process.getErrorStream().readAllBytes()).contains("thrown in an upcall"));
        }
        Process fatal = start("critical");
        String output = new String(fatal.getInputStream().readAllBytes());
        print("fatal", output.contains("wrong thread state for upcall"), output.contains("hook"), fatal.waitFor() != 0);
    }
}
