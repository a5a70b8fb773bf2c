import java.io.FileOutputStream;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import jdk.jfr.Event;
import jdk.jfr.Recording;

/** Uses the facility that its argument names. */
public class Uses {
    static class Tick extends Event {}

    static native Class<?>[] callHotSpot();

    static void writeAgentJar() throws Exception {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.putValue("Manifest-Version", "1.0");
        attributes.putValue("Main-Class", "Uses");
        attributes.putValue("Launcher-Agent-Class", "Uses");
        new JarOutputStream(new FileOutputStream("agent.jar"), manifest).close();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "recording" -> new Recording().close();
            case "event" -> new Tick().commit();
            case "agent-jar" -> writeAgentJar();
            case "hotspot" -> {
                System.load(args[1]);
                callHotSpot();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("done");
    }
}
