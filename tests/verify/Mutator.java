import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Damages a class file. Changing bytes finds faults of format; changing whole instructions keeps
 * the format, and so reaches the rules about types.
 */
final class Mutator implements Opcodes {
    private static final String[] CLASSES = {"java/lang/Object", "java/lang/String",
        "java/lang/Throwable", "java/lang/Runnable", "java/lang/Cloneable", "[I", "[[I",
        "[Ljava/lang/Object;", "[Ljava/lang/String;"};
    private static final Object[] ITEMS = {TOP, INTEGER, FLOAT, LONG, DOUBLE, NULL, UNINITIALIZED_THIS};
    private static final int[][] PLAIN_OPCODES = {{NOP, DCONST_1}, {IALOAD, SALOAD}, {IASTORE, SASTORE},
        {POP, SWAP}, {POP, SWAP}, {IADD, LXOR}, {I2L, DCMPG}, {IRETURN, RETURN}, {ARRAYLENGTH, ATHROW},
        {MONITORENTER, MONITOREXIT}};

    private final Random random;

    Mutator(Random random) {
        this.random = random;
    }

    byte[] mutate(byte[] original) {
        return random.nextBoolean() ? changeBytes(original) : changeCode(original);
    }

    private byte[] changeBytes(byte[] original) {
        byte[] bytes = original.clone();
        // Most of a file is the text in its pool, so favour what follows.
        int start = random.nextInt(4) == 0 ? 4 : new ClassReader(original).header;
        for (int count = 1 + random.nextInt(4) / 3; count > 0; count--) {
            int at = random.nextInt(start, bytes.length);
            bytes[at] = (byte) switch (random.nextInt(5)) {
                case 0 -> random.nextInt(256);
                case 1 -> bytes[at] ^ 1 << random.nextInt(8);
                case 2 -> bytes[random.nextInt(start, bytes.length)];
                default -> bytes[at] + (random.nextBoolean() ? 1 : -1);
            };
        }
        return bytes;
    }

    private byte[] changeCode(byte[] original) {
        ClassNode type = new ClassNode();
        new ClassReader(original).accept(type, ClassReader.SKIP_DEBUG);
        List<MethodNode> methods = type.methods.stream().filter(m -> m.instructions.size() > 0).toList();
        if (methods.isEmpty()) {
            return changeBytes(original);
        }
        MethodNode method = pick(methods);
        for (int count = 1 + random.nextInt(4) / 3; count > 0; count--) {
            change(type, method);
        }

        // ASM writes stack maps only in recent versions.
        type.version = V17;
        ClassWriter writer = new ClassWriter(0);
        try {
            type.accept(writer);
        } catch (IllegalStateException twoFramesAtOneOffset) {
            return changeBytes(original);
        }
        byte[] bytes = writer.toByteArray();
        System.arraycopy(original, 4, bytes, 4, 4);
        return bytes;
    }

    private void change(ClassNode type, MethodNode method) {
        AbstractInsnNode target = pick(all(method, AbstractInsnNode.class));
        switch (random.nextInt(8)) {
            case 0 -> method.instructions.insert(target, instruction(type, method));
            case 1 -> method.tryCatchBlocks.add(
                    new TryCatchBlockNode(label(method), label(method), label(method), null));
            case 2 -> all(method, FrameNode.class).stream().skip(random.nextInt(4)).findFirst()
                    .ifPresent(frame -> changeFrame(type, frame));
            default -> {
                if (target.getOpcode() >= 0) {
                    method.instructions.set(target, variant(type, method, target));
                }
            }
        }
    }

    private AbstractInsnNode variant(ClassNode type, MethodNode method, AbstractInsnNode old) {
        int opcode = old.getOpcode();
        if (random.nextInt(4) == 0) {
            return random.nextBoolean() ? new InsnNode(NOP) : instruction(type, method);
        } else if (old instanceof VarInsnNode) {
            return new VarInsnNode(opcode, random.nextInt(method.maxLocals + 1));
        } else if (old instanceof JumpInsnNode) {
            return new JumpInsnNode(opcode, label(method));
        } else if (old instanceof TypeInsnNode) {
            return new TypeInsnNode(opcode, className(type));
        } else if (old instanceof MethodInsnNode call) {
            return random.nextBoolean()
                    ? new MethodInsnNode(opcode, className(type), call.name, call.desc)
                    : new MethodInsnNode(INVOKEVIRTUAL + random.nextInt(4), call.owner, call.name, call.desc);
        }
        return instruction(type, method);
    }

    private AbstractInsnNode instruction(ClassNode type, MethodNode method) {
        int slot = random.nextInt(method.maxLocals + 1);
        int[] range = pick(List.of(PLAIN_OPCODES));
        return switch (random.nextInt(8)) {
            case 0 -> new VarInsnNode(pick(List.of(ILOAD, LLOAD, ALOAD, ALOAD)), slot);
            case 1 -> new VarInsnNode(pick(List.of(ISTORE, LSTORE, ASTORE, ASTORE, RET)), slot);
            case 2 -> new JumpInsnNode(pick(List.of(GOTO, GOTO, JSR, IFEQ, IFNULL)), label(method));
            case 3 -> new TypeInsnNode(pick(List.of(NEW, CHECKCAST, CHECKCAST)), className(type));
            default -> new InsnNode(random.nextInt(range[0], range[1] + 1));
        };
    }

    private void changeFrame(ClassNode type, FrameNode frame) {
        List<Object> items = frame.local == null || random.nextInt(3) == 0 ? frame.stack : frame.local;
        if (items != null && !items.isEmpty()) {
            items.set(random.nextInt(items.size()),
                    random.nextBoolean() ? pick(List.of(ITEMS)) : className(type));
        }
    }

    /** A label that the method has, or a new one before any instruction. */
    private LabelNode label(MethodNode method) {
        List<LabelNode> labels = all(method, LabelNode.class);
        if (!labels.isEmpty() && random.nextInt(3) > 0) {
            return pick(labels);
        }
        LabelNode label = new LabelNode();
        method.instructions.insertBefore(pick(all(method, AbstractInsnNode.class)), label);
        return label;
    }

    private String className(ClassNode type) {
        return pick(random.nextInt(3) == 0 ? List.of(type.name, type.superName) : List.of(CLASSES));
    }

    private static <T> List<T> all(MethodNode method, Class<T> kind) {
        List<T> found = new ArrayList<>();
        for (AbstractInsnNode node : method.instructions) {
            if (kind.isInstance(node)) {
                found.add(kind.cast(node));
            }
        }
        return found;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
