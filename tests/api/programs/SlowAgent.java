import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.io.FileOutputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Attaches an agent whose transformer takes 50 ms for each of three classes, and sees one of them three times. */
public class SlowAgent implements ClassFileTransformer {
    static class Loaded {}

    static class Again {}

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        try {
            Thread.sleep(name.startsWith("SlowAgent$") || old != null ? 50 : 0);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return null;
    }

    public static void agentmain(String options, Instrumentation agent) throws Exception {
        agent.addTransformer(new SlowAgent(), true);
        new Loaded();
        agent.retransformClasses(Again.class, ArrayList.class);
        agent.retransformClasses(Again.class);
    }

    public static void main(String[] args) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Agent-Class", "SlowAgent");
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
        VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent("agent.jar");
        new File("agent.jar").delete();
    }
}
