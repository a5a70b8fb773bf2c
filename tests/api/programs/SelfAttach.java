import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.io.FileOutputStream;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Has a child on java load an agent into this process, and prints how that went. */
public class SelfAttach {
    public static void premain(String options) {
        System.out.println("premain " + options);
    }

    public static void agentmain(String options) {
        System.out.println("agentmain");
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            VirtualMachine.attach(args[0]).loadAgent(new File("agent.jar").getAbsolutePath());
            return;
        }
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Agent-Class", "SelfAttach");
        new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
        Process child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                System.getProperty("java.class.path"), "SelfAttach", Long.toString(ProcessHandle.current().pid()))
                .redirectErrorStream(true).start();
        child.getInputStream().transferTo(System.out);
        System.out.println(child.waitFor() == 0 ? "attached" : "the child failed");
        new File("agent.jar").delete();
    }
}
