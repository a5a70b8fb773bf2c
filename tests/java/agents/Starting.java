// tags: launcher
import static support.Launcher.*;

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.Instrumentation;
import java.util.Map;
import kit.Edit;
import support.Assembler;
import support.Show;

/** The ways to start an agent, and how each fails. */
public class Starting {
    public static class Full {
        public static void premain(String options, Instrumentation agent) throws Exception {
            System.out.println("premain " + options + " " + agent.isRedefineClassesSupported() + " "
                    + agent.isRetransformClassesSupported() + " " + Thread.currentThread().getName());
            if ("fail".equals(options)) {
                throw new IllegalStateException("the agent has failed");
            }
            if ("boot".equals(options)) {
                System.out.println(Class.forName("on.Boot").getClassLoader() + " " + (ClassLoader.getSystemResource("on/Boot.class") != null));
            }
        }

        public static void agentmain(String options, Instrumentation agent) throws Exception {
            System.out.print("agentmain as ");
            premain(options, agent);
        }
    }

    public static class Short {
        public static void premain(String options) {
            System.out.println("short premain " + options);
        }
    }

    public static class Main {
        public static void main(String[] args) {
            System.out.println("main " + System.getProperty("java.class.path"));
        }
    }

    /** Attaches to itself or, given an id, to the process that started it. */
    public static class Attacher {
        public static void main(String[] args) throws Exception {
            String own = Long.toString(ProcessHandle.current().pid());
            if (args.length == 1 && args[0].equals("helper")) {
                System.exit(new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", ownClassPath(),
                        "Starting$Attacher", own).inheritIO().start().waitFor());
            }
            Show.attempt("attach", () -> {
                VirtualMachine target = VirtualMachine.attach(args.length == 0 ? own : args[0]);
                Show.print("property", target.getSystemProperties().getProperty("mine"));
                for (String jar : new String[] {"missing.jar", "short.jar", "agents/full.jar=fail", "agents/full.jar=boot"}) {
                    Show.attempt(jar, () -> target.loadAgent(jar));
                }
                target.detach();
            });
        }
    }

    static Map<String, byte[]> classesOf(Class<?> first, Class<?> second) {
        return Map.of(first.getName(), Edit.bytesOf(first), second.getName(), Edit.bytesOf(second));
    }

    static void outputOf(String... arguments) throws Exception {
        ProcessBuilder builder = command(arguments).redirectError(ProcessBuilder.Redirect.DISCARD);
        System.out.write(builder.start().getInputStream().readAllBytes());
    }

    public static void main(String[] args) throws Exception {
        jar("agents/full.jar", """
                Premain-Class: Starting$Full
                Agent-Class: Starting$Full
                Launcher-Agent-Class: Starting$Full
                Main-Class: Starting$Main
                Boot-Class-Path: missing.jar lib/with%20space.jar
                Can-Retransform-Classes: TRUE""", classesOf(Full.class, Main.class));
        jar("agents/lib/with space.jar", "", Assembler.assemble("public class on/Boot"));
        jar("short.jar", "Premain-Class: Starting$Short\nMain-Class: Starting$Main", classesOf(Short.class, Main.class));
        jar("plain.jar", "", Map.of());

        ProcessBuilder several = command("-javaagent:agents/full.jar=boot", "-javaagent:short.jar=a=b", "-javaagent:short.jar", "-jar", "short.jar");
        several.environment().put("JAVA_TOOL_OPTIONS", "-javaagent:agents/full.jar=");
        finish(several);
        launch("-Xshare:off", "-javaagent:short.jar", "-jar", "agents/full.jar");
        launch("-javaagent:agents/full.jar", "--limit-modules", "java.base", "-jar", "short.jar");
        refused("Error opening zip file or JAR manifest missing : missing.jar", "-javaagent:short.jar", "-javaagent:missing.jar", "-jar", "short.jar");
        refused("Failed to find Premain-Class manifest attribute in plain.jar", "-javaagent:plain.jar", "-jar", "short.jar");

        outputOf("-Dmine=1", "-cp", ownClassPath(), "Starting$Attacher");
        outputOf("-Dmine=2", "-Djdk.attach.allowAttachSelf", "-cp", ownClassPath(), "Starting$Attacher");
        outputOf("-Dmine=3", "-cp", ownClassPath(), "Starting$Attacher", "helper");
    }
}
