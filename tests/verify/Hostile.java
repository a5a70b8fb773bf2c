import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Runs on Atoll alone: methods of the largest size link, and those whose cost is a product of
 * large numbers are refused. HotSpot would spend hours or gigabytes on the latter.
 */
public class Hostile implements Opcodes {
    private static final String TOO_COMPLEX = "java.lang.VerifyError: Class is too complex to verify";
    private static final int LAST = 65534;

    public static void main(String[] args) {
        expect("ok", V1_5, Hostile::backwardJumps);
        expect("ok", V1_5, code -> subroutines(code, 200, 0));
        expect("ok", V17, code -> handlers(code, 30_000, NOP));
        expect("ok", V17, code -> frames(code, 0));
        expect("ok", V1_5, code -> frames(code, 0));
        expect(TOO_COMPLEX, V1_5, code -> subroutines(code, 8000, LAST));
        expect(TOO_COMPLEX, V17, code -> handlers(code, 30_000, ISTORE));
        expect(TOO_COMPLEX, V1_5, code -> handlers(code, 30_000, ISTORE));
        expect(TOO_COMPLEX, V17, code -> frames(code, LAST));
        expect(TOO_COMPLEX, V1_5, code -> frames(code, LAST));
    }

    private static void expect(String expected, int version, Consumer<MethodVisitor> body) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Large", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "m", "()V", null, null);
        body.accept(code);
        code.visitMaxs(1, LAST + 1);
        byte[] bytes = writer.toByteArray();
        bytes[7] = (byte) version;

        String outcome = Verdicts.link(null, null, bytes);
        if (!outcome.equals(expected)) {
            throw new AssertionError("expected " + expected + ", but got " + outcome);
        }
    }

    /** Each sweep of inference advances by one instruction. */
    private static void backwardJumps(MethodVisitor code) {
        Label last = new Label();
        code.visitJumpInsn(GOTO, last);
        Label previous = here(code);
        code.visitInsn(RETURN);
        for (int i = 0; i < 10_000; i++) {
            Label current = here(code);
            code.visitJumpInsn(GOTO, previous);
            previous = current;
        }
        code.visitLabel(last);
        code.visitJumpInsn(GOTO, previous);
    }

    /** Each calls the next. */
    private static void subroutines(MethodVisitor code, int depth, int slot) {
        for (int i = 0; i < depth; i++) {
            Label entry = new Label();
            code.visitJumpInsn(JSR, entry);
            code.visitInsn(RETURN);
            code.visitLabel(entry);
            code.visitVarInsn(ASTORE, slot);
        }
        code.visitInsn(RETURN);
    }

    /** All cover the whole method, which may keep changing the type of a local. */
    private static void handlers(MethodVisitor code, int count, int opcode) {
        Label start = new Label();
        Label handler = new Label();
        for (int i = 0; i < count; i++) {
            code.visitTryCatchBlock(start, handler, handler, null);
        }
        code.visitLabel(start);
        for (int i = 0; i < 15_000; i++) {
            if (opcode == NOP) {
                code.visitInsn(NOP);
                continue;
            }
            code.visitInsn(ICONST_0);
            code.visitVarInsn(ISTORE, 0);
            code.visitInsn(FCONST_0);
            code.visitVarInsn(FSTORE, 0);
        }
        code.visitInsn(RETURN);
        code.visitLabel(handler);
        code.visitFrame(F_SAME1, 0, null, 1, new Object[] {"java/lang/Throwable"});
        code.visitInsn(ATHROW);
    }

    /** Every jump carries the locals up to the slot. */
    private static void frames(MethodVisitor code, int slot) {
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, slot);
        Object[] locals = new Object[slot + 1];
        Arrays.fill(locals, TOP);
        locals[slot] = INTEGER;
        code.visitFrame(F_FULL, locals.length, locals, 0, null);
        for (int i = 0; i < 20_000; i++) {
            Label next = new Label();
            code.visitJumpInsn(GOTO, next);
            code.visitLabel(next);
            code.visitFrame(F_SAME, 0, null, 0, null);
        }
        code.visitInsn(RETURN);
    }

    private static Label here(MethodVisitor code) {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }
}
