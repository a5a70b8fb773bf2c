package support;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.util.Printer;

/**
 * The instructions of a method for {@link Assembler}, separated by commas or line ends.
 *
 * <pre>
 * iload 300, iinc 1 -5, newarray T_INT     ASM chooses the short and the wide forms
 * loop:, ifeq loop                         a label, and a branch to it
 * getfield p/A.x:I, invokestatic p/A.f()V  "interface" after a call makes it an InterfaceMethodref
 * tableswitch DEFAULT LOW LABEL...         and lookupswitch DEFAULT KEY LABEL...
 * invokedynamic name()V BOOTSTRAP CONSTANT...
 * condy name:TYPE BOOTSTRAP CONSTANT...    an ldc of a dynamic constant
 * catch FROM TO HANDLER [CLASS]            comes before its labels
 * make p/A                                 new, dup and the plain constructor
 * print I, say word                        print the top of the stack, or a word
 * </pre>
 */
public final class Code implements Opcodes {
    private static final List<String> OPCODES = Arrays.asList(Printer.OPCODES);

    private final MethodVisitor out;
    private final Map<String, Label> labels = new HashMap<>();

    public Code(MethodVisitor out) {
        this.out = out;
    }

    /** 1, 1L, 1f, 1d, "word", p/A.class, a method type, or H_INVOKESTATIC=p/A.f()V. */
    static Object constant(String text) {
        String allButLast = text.substring(0, text.length() - 1);
        if (text.startsWith("\"")) {
            return allButLast.substring(1);
        } else if (text.startsWith("(")) {
            return Type.getMethodType(Assembler.descriptor(text));
        } else if (text.startsWith("H_")) {
            String[] parts = text.split("=");
            return handle(Arrays.asList(Printer.HANDLE_TAG).indexOf(parts[0]), parts[1]);
        } else if (text.endsWith(".class")) {
            return Type.getObjectType(Assembler.className(text.substring(0, text.length() - 6)));
        }
        return switch (text.charAt(text.length() - 1)) {
            case 'L' -> (Object) Long.valueOf(allButLast);
            case 'f' -> (Object) Float.valueOf(allButLast);
            case 'd' -> (Object) Double.valueOf(allButLast);
            default -> (Object) Integer.valueOf(text);
        };
    }

    private static Handle handle(int kind, String member) {
        int dot = member.indexOf('.');
        int colon = member.indexOf(':');
        int nameEnd = colon < 0 ? member.indexOf('(') : colon;
        return new Handle(kind, Assembler.className(member.substring(0, dot)),
                member.substring(dot + 1, nameEnd),
                Assembler.descriptor(member.substring(colon < 0 ? nameEnd : colon + 1)),
                kind == H_INVOKEINTERFACE);
    }

    public void emit(String body) {
        for (String instruction : body.replace('\n', ',').split(",")) {
            if (!instruction.isBlank()) {
                emit(instruction.strip().split(" "));
            }
        }
    }

    private void emit(String[] words) {
        if (words[0].endsWith(":")) {
            out.visitLabel(label(words[0].substring(0, words[0].length() - 1)));
            return;
        }
        switch (words[0]) {
            case "catch" -> out.visitTryCatchBlock(label(words[1]), label(words[2]),
                    label(words[3]), words.length > 4 ? words[4] : null);
            case "make" -> emit("new #, dup, invokespecial #.<init>()V".replace("#", words[1]));
            case "print" -> emit("invokestatic support/World.print(#)V".replace("#", words[1]));
            case "say" -> emit("ldc \"#\", print Object".replace("#", words[1]));
            case "condy" -> {
                String[] parts = words[1].split(":");
                out.visitLdcInsn(new ConstantDynamic(parts[0], Assembler.descriptor(parts[1]),
                        handle(H_INVOKESTATIC, words[2]), constants(words)));
            }
            default -> instruction(OPCODES.indexOf(words[0].toUpperCase(Locale.ROOT)), words);
        }
    }

    private void instruction(int opcode, String[] words) {
        if (opcode < 0) {
            throw new IllegalArgumentException(words[0]);
        }
        switch (opcode) {
            case BIPUSH, SIPUSH -> out.visitIntInsn(opcode, Integer.parseInt(words[1]));
            case NEWARRAY ->
                out.visitIntInsn(opcode, Arrays.asList(Printer.TYPES).indexOf(words[1]));
            case LDC -> out.visitLdcInsn(constant(words[1]));
            case ILOAD, LLOAD, FLOAD, DLOAD, ALOAD, ISTORE, LSTORE, FSTORE, DSTORE, ASTORE, RET ->
                out.visitVarInsn(opcode, Integer.parseInt(words[1]));
            case IINC -> out.visitIincInsn(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            case NEW, ANEWARRAY, CHECKCAST, INSTANCEOF ->
                out.visitTypeInsn(opcode, Assembler.className(words[1]));
            case MULTIANEWARRAY -> out.visitMultiANewArrayInsn(
                    Assembler.descriptor(words[1]), Integer.parseInt(words[2]));
            case GETSTATIC, PUTSTATIC, GETFIELD, PUTFIELD -> {
                Handle field = handle(H_GETFIELD, words[1]);
                out.visitFieldInsn(opcode, field.getOwner(), field.getName(), field.getDesc());
            }
            case INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE -> {
                Handle method = handle(H_INVOKESTATIC, words[1]);
                out.visitMethodInsn(opcode, method.getOwner(), method.getName(), method.getDesc(),
                        opcode == INVOKEINTERFACE || words.length > 2);
            }
            case INVOKEDYNAMIC -> {
                Handle site = handle(H_INVOKESTATIC, ".".concat(words[1]));
                out.visitInvokeDynamicInsn(site.getName(), site.getDesc(),
                        handle(H_INVOKESTATIC, words[2]), constants(words));
            }
            case TABLESWITCH -> tableSwitch(words);
            case LOOKUPSWITCH -> lookupSwitch(words);
            default -> {
                if (words.length > 1) {
                    out.visitJumpInsn(opcode, label(words[1]));
                } else {
                    out.visitInsn(opcode);
                }
            }
        }
    }

    private void tableSwitch(String[] words) {
        Label[] targets = new Label[words.length - 3];
        for (int i = 0; i < targets.length; i++) {
            targets[i] = label(words[3 + i]);
        }
        int low = Integer.parseInt(words[2]);
        out.visitTableSwitchInsn(low, low + targets.length - 1, label(words[1]), targets);
    }

    private void lookupSwitch(String[] words) {
        int[] keys = new int[words.length / 2 - 1];
        Label[] targets = new Label[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = Integer.parseInt(words[2 + 2 * i]);
            targets[i] = label(words[3 + 2 * i]);
        }
        out.visitLookupSwitchInsn(label(words[1]), keys, targets);
    }

    private static Object[] constants(String[] words) {
        Object[] values = new Object[words.length - 3];
        for (int i = 0; i < values.length; i++) {
            values[i] = constant(words[3 + i]);
        }
        return values;
    }

    public Label label(String name) {
        labels.putIfAbsent(name, new Label());
        return labels.get(name);
    }
}
