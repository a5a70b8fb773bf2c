// tags: launcher
import static support.Launcher.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import support.Show;

/** HotSpot's -XX: flags: those that change behaviour, those that only tune it, and mistakes. */
public class Flags {
    public static class Report {
        static boolean isUnloaded() throws Exception {
            URL[] path = {Report.class.getProtectionDomain().getCodeSource().getLocation()};
            WeakReference<Class<?>> loaded = new WeakReference<>(new URLClassLoader(path, null).loadClass("Flags"));
            System.gc();
            return loaded.get() == null;
        }

        static boolean isSoftCleared() throws Exception {
            SoftReference<Object> soft = new SoftReference<>(new Object());
            for (int i = 0; i < 3; i++) {
                Thread.sleep(2);
                System.gc();
            }
            return soft.refersTo(null);
        }

        static String exhaust() {
            for (int i = 0; i < 2; i++) {
                try {
                    return "" + new long[1 << 28].length;
                } catch (OutOfMemoryError e) {
                    System.out.println("caught");
                }
            }
            return "twice";
        }

        static Object answer(String what) throws Exception {
            return switch (what) {
                case "collects" -> {
                    WeakReference<Object> weak = new WeakReference<>(new Object());
                    System.gc();
                    yield weak.get() == null;
                }
                case "unloads" -> isUnloaded();
                case "soft" -> isSoftCleared();
                case "trace" -> new Throwable().getStackTrace().length;
                case "files" -> ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getMaxFileDescriptorCount();
                case "signal" -> {
                    Class<?> signal = Class.forName("sun.misc.Signal"), handler = Class.forName("sun.misc.SignalHandler");
                    yield signal.getMethod("handle", signal, handler).invoke(null,
                            signal.getConstructor(String.class).newInstance("TERM"), handler.getField("SIG_IGN").get(null)) != null;
                }
                case "exhaust" -> exhaust();
                case "pid file" -> Files.readString(Path.of("pid")).equals(ProcessHandle.current().pid() + " 100%\n");
                // A test mode adds -X options, for Atoll alone.
                case "arguments" -> ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                        .filter(word -> !word.startsWith("-X")).toList();
                case "modules" -> System.getProperty("jdk.module.path");
                case "all" -> {
                    List<String> names = Files.readAllLines(Path.of("names"));
                    names.forEach(ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)::getVMOption);
                    yield names.size() > 800;
                }
                default -> {
                    var option = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).getVMOption(what);
                    yield option.getValue() + " " + option.getOrigin();
                }
            };
        }

        public static void main(String[] args) {
            for (String what : args) {
                try {
                    System.out.println(what + " = " + answer(what));
                } catch (Exception e) {
                    System.out.println(what + ": " + (e.getCause() == null ? e : e.getCause()));
                }
            }
        }
    }

    static String[] line(String options, String... queries) {
        List<String> words = new ArrayList<>(List.of(options.split(" (?=-[-XD])")));
        words.addAll(List.of("-cp", ownClassPath(), "Flags$Report"));
        words.addAll(List.of(queries));
        return words.toArray(String[]::new);
    }

    /** Each VM words its own messages, so only the lines that match are printed. */
    static void launchShowing(String pattern, ProcessBuilder builder) throws Exception {
        Process process = builder.redirectErrorStream(true).start();
        process.inputReader().lines().filter(text -> text.matches(pattern)).forEach(System.out::println);
        Show.print("status", process.waitFor());
    }

    static ProcessBuilder limited(ProcessBuilder builder) {
        builder.command().addAll(0, List.of("prlimit", "--nofile=200:900", "--core=0"));
        return builder;
    }

    public static void main(String[] args) throws Exception {
        String[] behaviours = {"collects", "unloads", "soft", "trace", "files", "signal"};
        finish(limited(command(line("-XX:+UseSerialGC", behaviours))));
        finish(limited(command(line(
                "-XX:+UseSerialGC -Xnoclassgc -XX:SoftRefLRUPolicyMSPerMB=0 -XX:-StackTraceInThrowable -XX:-MaxFDLimit -Xrs", behaviours))));
        launch(line("-XX:-DisableExplicitGC -XX:+DisableExplicitGC", "collects"));

        String ours = "(caught|first|second|# java|Aborting|Terminating|exhaust|pid file).*";
        launchShowing(ours, command(line("-Xmx32m -XX:OnOutOfMemoryError=echo first; echo %p 100%% >pid -XX:OnOutOfMemoryError=echo second",
                "exhaust", "pid file")));
        launchShowing(ours, command(line("-Xmx32m -XX:OnOutOfMemoryError=kill -9 %p", "exhaust")));
        launchShowing(ours, limited(command(line("-Xmx32m -XX:+CrashOnOutOfMemoryError", "exhaust"))));
        launchShowing(ours, command(line("-Xmx32m -XX:+CrashOnOutOfMemoryError -XX:-CreateCoredumpOnCrash", "exhaust")));

        launch(line("-Xmx64m -Xms32m -Xss2m -XX:MaxDirectMemorySize=32m -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:MaxRAMPercentage=40"
                + " -XX:HeapDumpPath=dumps -XX:-OmitStackTraceInFastThrow -XX:+AlwaysPreTouch -XX:-AlwaysPreTouch",
                "MaxHeapSize", "InitialHeapSize", "ThreadStackSize", "MaxDirectMemorySize", "UseG1GC", "MaxGCPauseMillis",
                "MaxRAMPercentage", "HeapDumpPath", "OmitStackTraceInFastThrow", "AlwaysPreTouch", "UseZGC", "OnError",
                "HeapDumpOnOutOfMemoryError", "ObjectAlignmentInBytes", "NewRatio", "NoSuchFlag"));

        String unlock = "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions";
        Process java = new ProcessBuilder((System.getProperty("java.home") + "/bin/java " + unlock + " -XX:+PrintFlagsFinal -version").split(" ")).start();
        Files.write(Path.of("names"), java.inputReader().lines().skip(1).map(row -> row.strip().split(" +")[1]).toList());
        launch(line(unlock, "all"));

        launch(line("-XX:+UseG1G -Xnonsense --nonsense -XX:+IgnoreUnrecognizedVMOptions"));
        for (String name : List.of("UseG1G", "MaxPermSize=64m", "UseConcMarkSweepGC")) {
            refused("Unrecognized VM option '" + name + "'", line("-XX:" + (name.contains("=") ? "" : "+") + name));
        }
        for (String mistake : List.of("UseG1GC", "UseG1GC=true", "+MaxGCPauseMillis", "MaxGCPauseMillis=soon", "MaxRAMPercentage=half", "OnError")) {
            refused(mistake.replace("+", ""), line("-XX:" + mistake));
        }
        refused("-Xshare:maybe", line("-Xshare:maybe"));

        launchShowing(".* = .*", command(line("-Djdk.module.path=absent", "modules")));
        Files.createDirectory(Path.of("empty"));
        launch("-p", "empty", "-cp", ownClassPath(), "Flags$Report", "arguments");
        ProcessBuilder builder = command("-cp", ownClassPath(), "Flags$Report", "trace");
        builder.environment().put("JAVA_TOOL_OPTIONS", "-Djava.class.path=absent");
        finish(builder);
    }
}
