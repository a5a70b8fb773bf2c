// options: -Djdk.attach.allowAttachSelf
import static org.objectweb.asm.Opcodes.*;
import static support.Show.*;

import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import support.Launcher;

/** Native methods that an agent has wrapped are bound by their old names; see native/prefixed.c. */
public class Prefixed implements ClassFileTransformer {
    static final String PREFIX = "wrapped_";

    static class Subject {
        static native int named();
        static native int register();
        static native int registered();
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (!"Prefixed$Subject".equals(name)) {
            return null;
        }
        ClassNode node = new ClassNode();
        new ClassReader(bytes).accept(node, 0);
        for (MethodNode method : List.copyOf(node.methods)) {
            if ((method.access & ACC_NATIVE) != 0) {
                MethodVisitor wrapper = node.visitMethod(ACC_STATIC, method.name, method.desc, null, null);
                method.name = PREFIX.concat(method.name);
                wrapper.visitMethodInsn(INVOKESTATIC, name, method.name, method.desc, false);
                wrapper.visitIntInsn(BIPUSH, 100);
                wrapper.visitInsn(IADD);
                wrapper.visitInsn(IRETURN);
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    public static void agentmain(String options, Instrumentation agent) {
        Prefixed transformer = new Prefixed();
        agent.addTransformer(transformer);
        agent.setNativeMethodPrefix(transformer, PREFIX);
    }

    public static void main(String[] args) throws Exception {
        Launcher.jar("agent.jar", "Agent-Class: Prefixed\nCan-Set-Native-Method-Prefix: true", Map.of());
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        self.loadAgent("agent.jar");
        self.detach();
        Path classes = Path.of(Prefixed.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        System.load(classes.resolveSibling("libjni_prefixed.so").toRealPath().toString());
        print("by name", Subject.named());
        print("registered", Subject.register(), Subject.registered());
    }
}
