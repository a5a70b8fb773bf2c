package kit;

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.function.UnaryOperator;
import support.Launcher;

/** An agent that only hands over its Instrumentation. Tests need -Djdk.attach.allowAttachSelf. */
public final class Agent {
    public static final String CAN_DO_ALL = """
            Can-Redefine-Classes: true
            Can-Retransform-Classes: true
            Can-Set-Native-Method-Prefix: true""";

    private static volatile Instrumentation latest;
    private static int count;

    private Agent() {}

    public static void agentmain(String options, Instrumentation given) {
        latest = given;
    }

    public static Instrumentation attach() throws Exception {
        return attach(CAN_DO_ALL);
    }

    /** Attaches one more agent, with these manifest lines. */
    public static Instrumentation attach(String manifest) throws Exception {
        String jar = "agent" + ++count + ".jar";
        Launcher.jar(jar, "Agent-Class: kit.Agent\n" + manifest, Map.of());
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        self.loadAgent(jar);
        self.detach();
        return latest;
    }

    public static void redefine(Class<?> type, byte[] bytes) throws Exception {
        latest.redefineClasses(new ClassDefinition(type, bytes));
    }

    /** A transformer for the class with this binary name. */
    public static ClassFileTransformer transformer(String name, UnaryOperator<byte[]> edit) {
        String wanted = name.replace('.', '/');
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String met, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return wanted.equals(met) ? edit.apply(bytes) : null;
            }
        };
    }
}
