package kit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Edits to class files. Each writes a new constant pool, in another order. */
public final class Edit {
    private Edit() {}

    public static byte[] bytesOf(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] edit(byte[] bytes, Consumer<ClassNode> change) {
        ClassNode node = new ClassNode();
        new ClassReader(bytes) {
            /** Hides the version from the check that refuses those after ASM's own time. */
            @Override
            public short readShort(int offset) {
                return offset == 6 ? Opcodes.V17 : super.readShort(offset);
            }
        }.accept(node, 0);
        change.accept(node);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        node.accept(writer);
        return writer.toByteArray();
    }

    /** A method by its name, which its descriptor may follow. */
    public static MethodNode method(ClassNode node, String name) {
        for (MethodNode method : node.methods) {
            if (name.equals(method.name) || name.equals(method.name.concat(method.desc))) {
                return method;
            }
        }
        throw new IllegalArgumentException(name);
    }

    /** Replaces a constant in all methods. */
    public static byte[] replace(byte[] bytes, Object old, Object fresh) {
        return edit(bytes, node -> {
            for (MethodNode method : node.methods) {
                for (AbstractInsnNode each : method.instructions) {
                    if (each instanceof LdcInsnNode load && load.cst.equals(old)) {
                        load.cst = fresh;
                    }
                }
            }
        });
    }

    /** Makes a method start by passing its own name to the static method owner.note(String). */
    public static void advise(ClassNode node, String name, String owner) {
        InsnList advice = new InsnList();
        advice.add(new LdcInsnNode(name));
        advice.add(new MethodInsnNode(Opcodes.INVOKESTATIC, owner, "note", "(Ljava/lang/String;)V"));
        method(node, name).instructions.insert(advice);
    }
}
