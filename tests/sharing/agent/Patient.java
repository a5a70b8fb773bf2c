import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.RandomAccess;
import java.util.concurrent.Exchanger;
import java.util.jar.JarFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.LdcInsnNode;

/**
 * Patient [attach] [FILE]: runs hot, and prints what it sees of the classes that its agent would change. With a file,
 * it goes on looking until that exists, and prints any change.
 */
public class Patient implements ClassFileTransformer {
    /** The class whose code has the word for a boolean. */
    static final Class<?> SPELLER = Runtime.version().feature() == 17 ? Boolean.class : String.class;

    static class Hot {
        static String word() {
            return "true";
        }
    }

    static class Late {
        static String word() {
            return "true";
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean grows = name.equals("java/util/concurrent/Exchanger") || name.equals("java/net/DatagramSocketImpl");
        if (!grows && !name.startsWith("Patient$") && !name.equals(SPELLER.getName().replace('.', '/'))) {
            return null;
        }
        ClassNode node = new ClassNode();
        new ClassReader(bytes) {
            /** Hides the version from the check that refuses those after ASM's own time. */
            @Override
            public short readShort(int offset) {
                return offset == 6 ? Opcodes.V17 : super.readShort(offset);
            }
        }.accept(node, 0);
        if (grows) {
            node.fields.add(0, new FieldNode(Opcodes.ACC_PUBLIC, "context", "J", null, null));
            node.interfaces.add("java/util/RandomAccess");
        }
        for (var method : node.methods) {
            for (AbstractInsnNode each : method.instructions) {
                if (each instanceof LdcInsnNode load && load.cst.equals("true")) {
                    load.cst = "changed";
                }
            }
        }
        ClassWriter writer = new ClassWriter(0);
        node.accept(writer);
        return writer.toByteArray();
    }

    public static void premain(String options, Instrumentation agent) throws Exception {
        agent.appendToBootstrapClassLoaderSearch(new JarFile("boot.jar"));
        agent.addTransformer(new Patient(), true);
        agent.retransformClasses(Hot.class, SPELLER);
    }

    public static void agentmain(String options, Instrumentation agent) throws Exception {
        premain(options, agent);
    }

    static int heat() {
        int length = 0;
        for (int i = 0; i < 200_000; i++) {
            length += Hot.word().length() + Boolean.toString(true).length();
        }
        return length;
    }

    static List<Object> look() throws Exception {
        DatagramPacket packet = new DatagramPacket(new byte[9], 9);
        try (DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            socket.send(new DatagramPacket(new byte[3], 3, socket.getLocalSocketAddress()));
            socket.receive(packet);
        }
        return List.of(heat(), Late.word(), RandomAccess.class.isAssignableFrom(Exchanger.class), packet.getLength(),
                isOnBootPath());
    }

    static boolean isOnBootPath() {
        try {
            return Class.forName("app.Word", false, null) != null;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("jdk.net.usePlainDatagramSocketImpl", "true");
        heat();
        if (List.of(args).contains("attach")) {
            VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent("agent.jar");
        }
        List<Object> first = look();
        System.out.println(first);
        while (args.length > 0 && !args[args.length - 1].equals("attach") && !new File(args[args.length - 1]).exists()) {
            List<Object> later = look();
            if (!later.equals(first)) {
                System.out.println("now " + later);
                return;
            }
            Thread.sleep(20);
        }
    }
}
