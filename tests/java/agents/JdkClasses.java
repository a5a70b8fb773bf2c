// options: -Djdk.attach.allowAttachSelf
// modes: int comp deopt every
// tags: sanitize
import static kit.Edit.*;
import static support.Show.*;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.jar.JarFile;
import java.util.zip.Adler32;
import kit.Agent;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.MethodNode;
import support.Assembler;
import support.Launcher;
import support.Warm;

/** Agents change the JDK's own classes, those that are loaded and those that are yet to be. */
public class JdkClasses {
    /** On the boot class path. Notes what one thread calls. */
    static final String NOTES = """
            public class boot/Notes
            public static thread:Ljava/lang/Thread;
            public static last:String
            public static note(String)V {
                invokestatic java/lang/Thread.currentThread()Ljava/lang/Thread;
                getstatic boot/Notes.thread:Ljava/lang/Thread;, if_acmpne end
                aload 0, putstatic boot/Notes.last:String
                end:, return }
            """;

    static Instrumentation agent;
    static Field last;
    static long sink;

    static void noted(String label, Action action) throws Throwable {
        last.set(null, null);
        action.run();
        print(label, last.get(null));
    }

    static ClassFileTransformer change(String name, Consumer<ClassNode> change) {
        ClassFileTransformer transformer = Agent.transformer(name, bytes -> edit(bytes, change));
        agent.addTransformer(transformer, true);
        return transformer;
    }

    static void adviseHot(Class<?> type, String method, Runnable call) throws Throwable {
        Warm.up(i -> call.run());
        ClassFileTransformer advice = change(type.getName(), node -> advise(node, method, "boot/Notes"));
        agent.retransformClasses(type);
        noted("advised", call::run);
        Warm.up(i -> call.run());
        noted("hot again", call::run);
        agent.removeTransformer(advice);
        agent.retransformClasses(type);
        noted("restored", call::run);
    }

    /** The advice is in the very code with which Java would read a jar, and its class is not yet loaded. */
    static void firstUseOfBootClass() throws Throwable {
        ClassFileTransformer advice = change("java.lang.String", node -> advise(node, "length", "boot/Notes"));
        agent.retransformClasses(String.class);
        sink += "text".length();
        Class<?> notes = Class.forName("boot.Notes");
        notes.getField("thread").set(null, Thread.currentThread());
        last = notes.getField("last");
        noted("first use", () -> sink += "text".length());
        agent.removeTransformer(advice);
        agent.retransformClasses(String.class);
    }

    /** The advice is in the very code with which Module says what it reads. */
    static void adviseModuleTables() throws Throwable {
        adviseOnce(ConcurrentHashMap.class, "get", () -> noted("map", () -> new ConcurrentHashMap<>().get(1)));
        // HotSpot has its own code for this one, and never runs the advice.
        adviseOnce(Reference.class, "get", () -> print("reference", new WeakReference<>(agent).get() == agent));
    }

    static void adviseOnce(Class<?> type, String method, Action call) throws Throwable {
        byte[] original = bytesOf(type);
        Agent.redefine(type, edit(original, node -> advise(node, method, "boot/Notes")));
        call.run();
        Agent.redefine(type, original);
    }

    /** As tracing agents do, to carry a context with a task. Subclasses' fields then lie elsewhere. */
    static void addFields() throws Throwable {
        for (String name : List.of("java.util.concurrent.FutureTask", "java.util.concurrent.ForkJoinTask",
                "java.net.DatagramSocketImpl", "java.sql.Timestamp")) {
            change(name, node -> {
                node.fields.add(0, new FieldNode(Opcodes.ACC_PUBLIC, "context", "J", null, null));
                node.interfaces.add("java/util/RandomAccess");
            });
        }
        ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1);
        var task = executor.schedule(() -> "scheduled", 1, TimeUnit.MILLISECONDS);
        task.getClass().getField("context").setLong(task, -1);
        print("task", task.get(), task instanceof java.util.RandomAccess, task.getClass().getField("context").get(task));
        executor.shutdown();
        print("async", CompletableFuture.supplyAsync(() -> 6).thenApplyAsync(n -> 7 * n).get());
        print("platform", new java.sql.Timestamp(0) instanceof java.util.RandomAccess);
        System.setProperty("jdk.net.usePlainDatagramSocketImpl", "true");
        try (var socket = new java.net.DatagramSocket(0, java.net.InetAddress.getLoopbackAddress())) {
            socket.send(new java.net.DatagramPacket(new byte[3], 3, socket.getLocalSocketAddress()));
            var packet = new java.net.DatagramPacket(new byte[9], 9);
            socket.receive(packet);
            print("natives find their fields", packet.getLength());
        }
    }

    static void wrapNative(ClassNode node, String name) {
        MethodNode wrapper = method(node, name);
        node.methods.add(new MethodNode(wrapper.access, "$wrapped$" + wrapper.name, wrapper.desc, null, null));
        wrapper.access &= ~Opcodes.ACC_NATIVE;
        wrapper.visitVarInsn(Opcodes.ILOAD, 0);
        wrapper.visitVarInsn(Opcodes.ILOAD, 1);
        wrapper.visitMethodInsn(Opcodes.INVOKESTATIC, node.name, "$wrapped$" + wrapper.name, wrapper.desc, false);
        wrapper.visitInsn(Opcodes.IRETURN);
        advise(node, name, "boot/Notes");
    }

    /** A redefinition lets even the methods that it leaves alone try again. */
    static void retryFailedLink() throws Throwable {
        byte[] bytes = Assembler.assemble("""
                public class Caller
                public static call()V { invokestatic Late.run()V, return }
                """).get("Caller");
        Class<?> caller = MethodHandles.lookup().defineClass(bytes);
        Action call = () -> MethodHandles.lookup()
                .findStatic(caller, "call", MethodType.methodType(void.class)).invoke();
        thrownBy("missing", call);
        Launcher.jar("late.jar", "", Assembler.assemble("public class Late\npublic static run()V { return }"));
        agent.appendToSystemClassLoaderSearch(new JarFile("late.jar"));
        thrownBy("remembered", call);
        Agent.redefine(caller, edit(bytes, node -> node.sourceFile = "Other.java"));
        call.run();
    }

    public static void main(String[] args) throws Throwable {
        agent = Agent.attach();
        Launcher.jar("boot.jar", "", Assembler.assemble(NOTES));
        agent.appendToBootstrapClassLoaderSearch(new JarFile("boot.jar"));
        Files.delete(Path.of("boot.jar"));
        firstUseOfBootClass();
        adviseModuleTables();

        List<Integer> list = new ArrayList<>(List.of(1));
        int[] numbers = {1, 2, 3};
        adviseHot(ArrayList.class, "get", () -> sink += list.get(0));
        adviseHot(Integer.class, "rotateLeft", () -> sink += Integer.rotateLeft((int) sink, 3));
        adviseHot(Arrays.class, "hashCode([I)I", () -> sink += Arrays.hashCode(numbers));
        adviseHot(Object.class, "toString", () -> sink += new Object().toString().length());

        Module base = Object.class.getModule();
        print("reads", base.canRead(JdkClasses.class.getModule()), base.canRead(last.getDeclaringClass().getModule()));
        agent.redefineModule(base, Set.of(), Map.of(), Map.of("java.util", Set.of(JdkClasses.class.getModule())), Set.of(), Map.of());
        print("opened", ArrayList.class.getDeclaredField("size").trySetAccessible());

        agent.setNativeMethodPrefix(change("java.util.zip.Adler32", node -> wrapNative(node, "update(II)I")), "$wrapped$");
        noted("wrapped native", () -> {
            Adler32 sum = new Adler32();
            sum.update(7);
            print("checksum", sum.getValue());
        });
        addFields();
        retryFailedLink();
    }
}
