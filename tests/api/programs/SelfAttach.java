import com.sun.tools.attach.VirtualMachine;

/** Has a child on java load an agent into this process, and prints how that went. */
public class SelfAttach {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            VirtualMachine.attach(args[0]).loadAgent("agent.jar");
            return;
        }
        Process child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                System.getProperty("java.class.path"), "SelfAttach", Long.toString(ProcessHandle.current().pid()))
                .redirectErrorStream(true).start();
        child.getInputStream().transferTo(System.out);
        System.out.println(child.waitFor() == 0 ? "attached" : "the child failed");
    }
}
