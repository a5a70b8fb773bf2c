// options: -Xmx64m -XX:+UseSerialGC -Dgreeting=hello
// args: one two
// modes: every verify
// tags: sanitize
import static support.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import javax.management.Descriptor;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;

/** The DiagnosticCommand bean, and the flags that can be set. */
public class Commands {
    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    static final List<String> OFFERED = List.of("gcClassHistogram", "gcHeapInfo", "gcRun", "gcRunFinalization", "help",
            "threadPrint", "vmCommandLine", "vmFlags", "vmSetFlag", "vmSystemProperties", "vmUptime", "vmVersion");

    static ObjectName bean() throws JMException {
        return new ObjectName("com.sun.management:type=DiagnosticCommand");
    }

    static String run(String operation, String... arguments) throws JMException {
        try {
            return (String) SERVER.invoke(bean(), operation, new Object[] {arguments}, new String[] {String[].class.getName()});
        } catch (RuntimeMBeanException refused) {
            return refused.getCause().toString();
        }
    }

    static List<String> lines(String text, String pattern) {
        return text.lines().filter(line -> line.matches(pattern)).toList();
    }

    static void descriptions() throws JMException {
        for (MBeanOperationInfo operation : SERVER.getMBeanInfo(bean()).getOperations()) {
            if (!OFFERED.contains(operation.getName())) {
                continue;
            }
            Descriptor about = operation.getDescriptor();
            print(operation.getName(), operation.getSignature().length, Arrays.toString(about.getFieldValues("dcmd.name",
                    "dcmd.vmImpact", "dcmd.enabled", "dcmd.permissionClass", "dcmd.permissionName", "dcmd.permissionAction")));
            if (about.getFieldValue("dcmd.arguments") instanceof Descriptor arguments) {
                for (String name : new TreeSet<>(List.of(arguments.getFieldNames()))) {
                    print(name, Arrays.toString(((Descriptor) arguments.getFieldValue(name)).getFieldValues("dcmd.arg.type",
                            "dcmd.arg.isOption", "dcmd.arg.isMandatory", "dcmd.arg.position")));
                }
            }
            String help = (String) about.getFieldValue("dcmd.help");
            print("help", help.replace(operation.getDescription(), "").replaceAll("(\t.*? : (\\[optional])?) .* \\(", "$1 ("));
        }
        print("list", lines(run("help"), "The .*|GC.run|For more.*"), run("help", "nothing"));
        print("all", run("help", "-all").contains("\nVM.uptime\n\t"));
    }

    static class Counted {
        long a, b;
    }

    static void heap() throws JMException {
        Object[] kept = Stream.generate(Counted::new).limit(77).toArray();
        for (String option : List.of("-all=false", "-all", "-parallel=1")) {
            String histogram = run("gcClassHistogram", option);
            print(option, histogram.lines().limit(2).toList(), lines(histogram, "Total [ \\d]{13}  [ \\d]{13}").size(),
                    lines(histogram, "[ \\d]{4}: {12}77  [ \\d]{13}  Commands\\$Counted").size(),
                    lines(histogram, "[ \\d]{4}: [ \\d]{13}  [ \\d]{13}  (\\[B|java.lang.Class) \\(java.base@\\d.*\\)").size());
        }
        Reference.reachabilityFence(kept);
        WeakReference<Object> dropped = new WeakReference<>(new Object());
        print("gcRun", SERVER.invoke(bean(), "gcRun", null, null), dropped.get(), run("gcRunFinalization"));
        String info = run("gcHeapInfo");
        print("gcHeapInfo", !lines(info, ".* total \\d+K, used \\d+K.*").isEmpty(),
                lines(info, " Metaspace +used \\d+K, committed \\d+K, reserved \\d+K").size());
    }

    static class Left {}

    interface Work {
        void run() throws InterruptedException;
    }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        }, name);
        thread.setDaemon(true);
        thread.setPriority(3);
        thread.start();
        return thread;
    }

    static void lockBoth(Object first, Object second, CountDownLatch holding) throws InterruptedException {
        synchronized (first) {
            holding.countDown();
            holding.await();
            // On one line, since HotSpot's interpreter reports the instruction after the lock.
            synchronized (second) { throw new AssertionError("no deadlock"); }
        }
    }

    static synchronized void doze(Object lock) throws InterruptedException {
        synchronized (lock) {
            while (true) {
                lock.wait();
            }
        }
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static void threads() throws Exception {
        Object left = new Left(), right = Left.class;
        CountDownLatch holding = new CountDownLatch(2);
        ReentrantLock lock = new ReentrantLock();
        Thread first = start("t-first", () -> lockBoth(left, right, holding));
        await(first, Thread.State.WAITING);
        await(start("t-second", () -> lockBoth(right, left, holding)), Thread.State.BLOCKED);
        await(first, Thread.State.BLOCKED);
        await(start("t-waiter", () -> doze(new int[0])), Thread.State.WAITING);
        await(start("t-sleeper", () -> {
            lock.lock();
            Thread.sleep(Long.MAX_VALUE);
        }), Thread.State.TIMED_WAITING);
        await(start("t-parker", lock::lock), Thread.State.WAITING);

        String dump = run("threadPrint", "-l");
        print("heading", dump.matches("(?s)\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\nFull thread dump OpenJDK 64-Bit Server VM .*"));
        // HotSpot's dumps have the frames that stack traces hide.
        dump = dump.replaceAll("\tat .*(\\$\\$Lambda|Thread.runWith).*\n", "").replaceAll("0x\\p{XDigit}{16}", "ADDRESS")
                .replaceAll(" elapsed=\\S+", "").replaceAll("(#|\\[(?=\\d+])|cpu=|nid=0x|nid=|os_prio=)[\\d.a-f]+", "$1N")
                .replace("a java.lang.Class),", "a java.lang.Class for Commands$Left),");
        for (String part : dump.split("\n\n(?! )")) {
            if (part.strip().matches("(?s)(\"t-|Found |Java stack).*")) {
                System.out.println(part.strip());
            }
        }
        print("plain", run("threadPrint").contains("Locked ownable"));
    }

    static void vm() throws JMException {
        print("version", run("vmVersion").equals(System.getProperty("java.vm.name") + " version "
                + System.getProperty("java.vm.version") + "\nJDK " + System.getProperty("java.version").split("-")[0] + "\n"));
        print("uptime", run("vmUptime").matches("\\d+\\.\\d{3} s\n"),
                run("vmUptime", "-date").matches("[-\\d]{10}T[:\\d]{8}\\.\\d{3}[-+]\\d{4}: \\d+\\.\\d{3} s\n"));
        String line = run("vmCommandLine");
        print("command", lines(line, "VM Arg.*|java_command.*|Launcher.*"), lines(line, "jvm_args: .*-Dgreeting=hello .*").size(),
                line.contains("\njava_class_path (initial): " + System.getProperty("java.class.path") + "\n"));
        print("properties", lines(run("vmSystemProperties"), "greeting.*|line.separator.*"));
        for (String mistake : List.of("vmUptime -x", "vmUptime -date=3", "gcClassHistogram -parallel=x", "help a b",
                "gcRun now", "vmSetFlag", "vmSetFlag Absent 1", "vmSetFlag MaxHeapSize 1",
                "vmSetFlag HeapDumpOnOutOfMemoryError maybe")) {
            String[] words = mistake.split(" ");
            print(mistake, run(words[0], Arrays.copyOfRange(words, 1, words.length)));
        }
    }

    static void flags() throws JMException {
        var flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        print("before", flags.getVMOption("HeapDumpPath"), run("vmFlags").contains("-XX:MaxHeapSize=67108864 "));
        print("set", run("vmSetFlag", "HeapDumpPath", "'a b'"));
        for (String setting : List.of("HeapDumpOnOutOfMemoryError=TRUE", "HeapDumpOnOutOfMemoryError=1",
                "HeapDumpGzipLevel=3", "HeapDumpGzipLevel=10", "HeapDumpGzipLevel=x", "MaxHeapSize=1")) {
            String[] parts = setting.split("=");
            show(setting, () -> {
                flags.setVMOption(parts[0], parts[1]);
                return flags.getVMOption(parts[0]);
            });
        }
        print("after", flags.getDiagnosticOptions().stream().map(Object::toString).filter(text -> text.contains("MANAGEMENT"))
                .sorted().toList(), run("vmFlags").contains("-XX:+HeapDumpOnOutOfMemoryError "));
        print("table", lines(run("vmFlags", "-all"), ".*(Global|HeapDumpPath|HeapDumpOnOut).*"));
    }

    public static void main(String[] args) throws Exception {
        descriptions();
        heap();
        vm();
        flags();
        threads();
    }
}
