// modes: every int
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import support.World;

/**
 * Seeded random methods that shuffle the operand stack, overwrite locals, branch, loop and throw
 * with operands pending. Each returns a hash of all that it computed. The arguments, if any, are
 * the first seed and the number of methods.
 */
public class RandomCode {
    /** A fragment that takes operands of the types before the colon, and leaves those after it. */
    static final String[] FRAGMENTS = {
        ":I iload 0", ":I iload 1", ":I iload 2", ":J lload 3", ":J lload 5", ":D dload 7",
        ":A aload 9", ":A aload 10", ":I iconst_m1", ":I iconst_0", ":I bipush 33",
        ":I ldc -2147483648", ":J lconst_1", ":J ldc -4294967297L", ":D ldc 0.75d", ":A ldc \"k\"",
        "I: istore 0", "I: istore 1", "I: istore 2", "J: lstore 3", "J: lstore 5", "D: dstore 7",
        "A: astore 9", "A: astore 10", ": iinc 0 3", ": iinc 1 -200", ": iinc 2 1",
        "II:I iadd", "II:I isub", "II:I imul", "II:I ixor", "II:I ishl", "II:I iushr",
        "II:I iconst_1, ior, idiv", "II:I iconst_1, ior, irem", "I:I ineg", "I:I i2b", "I:I i2c",
        "JJ:J ladd", "JJ:J lsub", "JJ:J lmul", "JI:J lshr", "JJ:I lcmp", "I:J i2l", "J:I l2i",
        "DD:D dsub", "DD:D dmul", "DD:I dcmpg", "I:D i2d", "D:J d2l", "D:I d2f, f2i",
        "I:II dup", "A:AA dup", "J:JJ dup2", "II:IIII dup2", "II:II swap", "IA:AI swap",
        "AI:IA swap", "II:III dup_x1", "IA:AIA dup_x1", "AI:IAI dup_x1", "JI:IJI dup_x2",
        "III:IIII dup_x2", "IJ:JIJ dup2_x1", "AD:DAD dup2_x1", "JJ:JJJ dup2_x2",
        "IIJ:JIIJ dup2_x2", "JII:IIJII dup2_x2", "I: pop", "II: pop2", "D: pop2",
        "I:A invokestatic String.valueOf(I)String", "A:I invokevirtual Object.hashCode()I",
        "II:I invokestatic java/lang/Math.max(II)I",
        "JI:J invokestatic java/lang/Long.rotateLeft(JI)J",
        "I:I iconst_3, iand, aload 11, swap, iaload",
        "II: aload 11, dup_x2, pop, swap, iconst_3, iand, swap, iastore",
        ":I getstatic Shared.value:I", "I: putstatic Shared.value:I",
    };

    static final String PROLOGUE = """
            catch from to failed java/lang/ArithmeticException
            iconst_1, istore 0, iconst_2, istore 1, iconst_3, istore 2, ldc 4L, lstore 3, ldc 5L
            lstore 5, dconst_1, dstore 7, ldc "a", astore 9, ldc "b", astore 10
            iconst_4, newarray T_INT, astore 11, lconst_0, lstore 12, from:
            """;

    final Random random;
    final List<String> code = new ArrayList<>();
    String stack = "";
    int labels;

    RandomCode(long seed) {
        random = new Random(seed);
    }

    public static void main(String[] args) {
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 300;
        for (int seed = first; seed < first + count; seed++) {
            new World("public class Shared\npublic static value:I")
                    .run("seed " + seed, new RandomCode(seed).method());
        }
    }

    String method() {
        code.add(PROLOGUE);
        block(120, 0);
        reshape("");
        code.add("to:, goto end, failed:, pop, end:");
        code.add("iload 0, iload 1, iload 2, lload 3, lload 5, dload 7, aload 9, aload 10");
        stack = "IIIJJDAA";
        reshape("");
        code.add("lload 12, invokestatic java/lang/Long.valueOf(J)Ljava/lang/Long;, areturn");
        return String.join("\n", code);
    }

    void block(int length, int depth) {
        for (int i = 0; i < length; i++) {
            int choice = depth < 2 ? random.nextInt(200) : -1;
            if (choice == 0) {
                code.add("iload 0, iload 1, iconst_3, iand, idiv, istore 2");
            } else if (choice > 190 && stack.endsWith("I")) {
                branch(depth);
            } else if (choice > 186) {
                loop(depth);
            } else {
                fragment();
            }
        }
    }

    void fragment() {
        while (true) {
            String fragment = FRAGMENTS[random.nextInt(FRAGMENTS.length)];
            int colon = fragment.indexOf(':'), space = fragment.indexOf(' ');
            if (stack.endsWith(fragment.substring(0, colon))) {
                stack = stack.substring(0, stack.length() - colon)
                        .concat(fragment.substring(colon + 1, space));
                code.add(fragment.substring(space));
                return;
            }
        }
    }

    void branch(int depth) {
        String other = "other" + labels, join = "join" + labels++;
        String before = stack = stack.substring(0, stack.length() - 1);
        code.add((random.nextBoolean() ? "iflt " : "iload 1, if_icmpgt ") + other);
        block(random.nextInt(8), depth + 1);
        String after = stack;
        code.add("goto " + join + ", " + other + ":");
        stack = before;
        block(random.nextInt(8), depth + 1);
        reshape(after);
        code.add(join + ":");
    }

    void loop(int depth) {
        String top = "top" + labels++, before = stack;
        int counter = 14 + depth;
        code.add("iconst_3, istore " + counter + ", " + top + ":");
        block(random.nextInt(12), depth + 1);
        reshape(before);
        code.add("iinc " + counter + " -1, iload " + counter + ", ifgt " + top);
    }

    /** Folds operands into the hash, then pushes locals, until the stack has the given types. */
    void reshape(String target) {
        while (!target.startsWith(stack)) {
            code.add(switch (stack.charAt(stack.length() - 1)) {
                case 'I' -> "i2l";
                case 'D' -> "invokestatic java/lang/Double.doubleToLongBits(D)J";
                case 'A' -> "invokevirtual Object.hashCode()I, i2l";
                default -> "nop";
            });
            code.add("lload 12, ldc 1000003L, lmul, ladd, lstore 12");
            stack = stack.substring(0, stack.length() - 1);
        }
        for (char type : target.substring(stack.length()).toCharArray()) {
            code.add(new String[] {"iload 2", "lload 3", "dload 7", "aload 9"}["IJDA".indexOf(type)]);
        }
        stack = target;
    }
}
