// options: -Djdk.attach.allowAttachSelf
// modes: int comp deopt every verify
// tags: sanitize slice
import static kit.Edit.*;
import static support.Show.*;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.JarFile;
import kit.Agent;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import support.Assembler;
import support.Launcher;

/** Which transformers see a class, in what order and with which bytes; and what else an agent can ask. */
public class Transformers {
    static class Subject {
        static String text() {
            return "start";
        }
    }

    static class Unloaded {}

    static class LoadedByTransformer {}

    static class Spoilt {}

    static class Loader extends ClassLoader {
        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    /** Adds a word to the text. */
    static byte[] append(byte[] bytes, String word) {
        return edit(bytes, node -> {
            for (AbstractInsnNode each : method(node, "text").instructions) {
                if (each instanceof LdcInsnNode load) {
                    load.cst = load.cst + " " + word;
                }
            }
        });
    }

    static ClassFileTransformer add(Instrumentation agent, String word, boolean canRetransform) {
        ClassFileTransformer transformer = Agent.transformer("Transformers$Subject", bytes -> append(bytes, word));
        agent.addTransformer(transformer, canRetransform);
        return transformer;
    }

    static void order(Instrumentation first, Instrumentation second) throws Exception {
        ClassFileTransformer capable = add(second, "2-capable", true);
        ClassFileTransformer plain = add(second, "2-plain", false);
        ClassFileTransformer early = add(first, "1-capable", true);
        first.addTransformer(Agent.transformer("Transformers$Subject", bytes -> {
            throw new IllegalStateException();
        }));
        add(first, "1-plain", false);
        print("loaded", Subject.text());
        second.retransformClasses(Subject.class);
        print("retransformed", Subject.text());
        second.removeTransformer(capable);
        second.removeTransformer(plain);
        first.retransformClasses(Subject.class);
        print("with fewer", Subject.text());
        Agent.redefine(Subject.class, append(bytesOf(Subject.class), "redefined"));
        print("redefined", Subject.text());
        first.removeTransformer(early);
        first.retransformClasses(Subject.class);
        print("with none that can", Subject.text());
    }

    static void arguments(Instrumentation agent) throws Exception {
        List<String> seen = new ArrayList<>();
        Loader own = new Loader();
        byte[] unloaded = bytesOf(Transformers.class.getClassLoader().loadClass("Transformers$Unloaded"));
        ClassFileTransformer watcher = new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (name == null || name.startsWith("Transformers$") || name.equals("java/sql/Ref") || name.endsWith("/Phaser")) {
                    seen.add(Arrays.asList(name, module.getName(), loader == own ? "own" : loader == null ? null : loader.getName(),
                            old, domain != null, LoadedByTransformer.class.getSimpleName()).toString());
                }
                return null;
            }
        };
        agent.addTransformer(watcher, true);
        Class<?> defined = own.define(null, unloaded);
        Class.forName("java.sql.Ref");
        Class<?> phaser = Class.forName("java.util.concurrent.Phaser");
        MethodHandles.lookup().defineHiddenClass(unloaded, true);
        agent.retransformClasses(defined, phaser);
        agent.removeTransformer(watcher);
        seen.forEach(each -> print("seen", each));

        Class.forName("java.util.List", false, own);
        List<Class> initiated = Arrays.asList(agent.getInitiatedClasses(own));
        print("initiated", initiated.contains(defined), initiated.contains(List.class), initiated.contains(int[].class),
                initiated.contains(phaser), Arrays.asList(agent.getInitiatedClasses(null)).contains(phaser));
        List<Class> all = Arrays.asList(agent.getAllLoadedClasses());
        print("loaded", all.contains(defined), all.contains(Object.class), all.contains(String[].class), all.contains(int.class),
                all.stream().filter(type -> type == Subject.class).count());
    }

    static void badBytes(Instrumentation agent) {
        agent.addTransformer(Agent.transformer("Transformers$Spoilt", bytes -> new byte[] {1, 2, 3}));
        thrownBy("spoilt", () -> Class.forName("Transformers$Spoilt"));
    }

    static void paths(Instrumentation agent) throws Exception {
        for (String name : List.of("system", "boot")) {
            Map<String, byte[]> entries = Map.of(name + "/Added.class", Assembler.assemble("public class " + name + "/Added")
                    .values().iterator().next(), name + "/resource", new byte[1]);
            Launcher.jar(name + ".jar", "Implementation-Title: " + name, entries);
            thrownBy("before", () -> Class.forName(name + ".Added"));
            try (JarFile jar = new JarFile(name + ".jar")) {
                if (name.equals("boot")) {
                    agent.appendToBootstrapClassLoaderSearch(jar);
                } else {
                    agent.appendToSystemClassLoaderSearch(jar);
                }
            }
            Class<?> added = Class.forName(name + ".Added");
            print(name, added.getClassLoader() == null, ClassLoader.getSystemResource(name + "/resource") != null,
                    added.getPackage().getImplementationTitle());
        }
    }

    public static void main(String[] args) throws Exception {
        Instrumentation first = Agent.attach();
        order(first, Agent.attach());
        arguments(first);
        badBytes(first);
        paths(first);
        print("sizes", first.getObjectSize(new long[1000]) - first.getObjectSize(new long[0]),
                first.getObjectSize(new Object()) % 8);
    }
}
