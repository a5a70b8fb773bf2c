// tags: sanitize
// timeout: 300
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import support.Assembler;

/**
 * Structures that are deeper than a small stack. Each either works or gives StackOverflowError.
 * java crashes on some, so it gets shallow ones.
 */
public class DeepStructures implements Opcodes {
    static final int DEPTH = System.getProperty("java.vm.vendor").equals("Atoll") ? 4000 : 20;

    static class Loader extends ClassLoader {
        final IntFunction<byte[]> source;

        Loader(IntFunction<byte[]> source) {
            super(null);
            this.source = source;
        }

        @Override
        protected Class<?> findClass(String name) {
            byte[] bytes = source.apply(Integer.parseInt(name.substring(1)));
            return defineClass(name, bytes, 0, bytes.length);
        }

        /** Loads them in the order that needs no recursion. */
        Class<?> bottomUp() throws Exception {
            for (int i = 0; i < DEPTH; i++) {
                loadClass("C" + i);
            }
            return loadClass("C" + DEPTH);
        }
    }

    static Loader chain(String root, String link) {
        Map<Integer, byte[]> files = new HashMap<>();
        for (int i = 0; i <= DEPTH; i++) {
            files.put(i, Assembler.assembleOne(i == 0 ? root : link.formatted(i, i - 1)));
        }
        return new Loader(files::get);
    }

    /** Each constant is the argument of the next. */
    static byte[] dynamicConstants() {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, "C0", null, "java/lang/Object", null);
        Handle cast = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps", "explicitCast",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/Object;)Ljava/lang/Object;",
                false);
        Object constant = "bottom";
        for (int i = 0; i < DEPTH / 4; i++) {
            constant = new ConstantDynamic("c", "Ljava/lang/Object;", cast, constant);
        }
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        code.visitLdcInsn(constant);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static void survive(String label, Action action) throws InterruptedException {
        Thread thread = new Thread(null, () -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                while (!(thrown instanceof StackOverflowError) && thrown.getCause() != null) {
                    thrown = thrown.getCause();
                }
                if (!(thrown instanceof StackOverflowError)) {
                    print(label, thrown);
                }
            }
            System.gc();
        }, label, 256 << 10);
        thread.start();
        thread.join();
        print(label, "survived");
    }

    public static void main(String[] args) throws Exception {
        String root = "public class C0\npublic who()String", subclass = "public class C%d extends C%d\npublic who()String";
        String rootFace = "public interface C0\npublic who()String", subface = "public interface C%d implements C%d";
        survive("loading superclasses", () -> chain(root, subclass).loadClass("C" + DEPTH));
        survive("loading superinterfaces", () -> chain(rootFace, subface).loadClass("C" + DEPTH));
        survive("linking superclasses", () -> chain(root, subclass).bottomUp().getConstructor().newInstance());
        survive("linking and unloading superinterfaces", () -> chain(rootFace, subface).bottomUp().getDeclaredMethods());
        survive("initialising superclasses", () -> {
            Loader loader = chain(root, subclass);
            for (int i = 0; i <= DEPTH; i++) {
                loader.loadClass("C" + i).getDeclaredMethods();
            }
            Class.forName("C" + DEPTH, true, loader);
        });
        survive("initialisers", () -> Class.forName("C" + DEPTH, true,
                chain(root, "public class C%d\nstatic <clinit>()V { new C%d, return }")));
        byte[] constants = dynamicConstants();
        survive("dynamic constants", () -> Class.forName("C0", true, new Loader(i -> constants)));
        survive("parent loaders", () -> {
            ClassLoader loader = null;
            for (int i = 0; i < 5 * DEPTH; i++) {
                loader = new ClassLoader(loader) {};
            }
            Class.forName("java.util.Vector", false, loader);
        });
        survive("method handles", () -> {
            MethodHandle same = MethodHandles.identity(int.class), all = same;
            for (int i = 0; i < 5 * DEPTH; i++) {
                all = MethodHandles.filterReturnValue(all, same);
            }
            all.invoke(1);
        });
    }
}
