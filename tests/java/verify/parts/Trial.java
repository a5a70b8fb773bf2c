package parts;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import support.Assembler;
import support.Code;

/**
 * Links a class p/T that has one method, written exactly as given, among a few other classes.
 *
 * <p>A case is "label | signature stack locals | instructions". The method is static unless it is a
 * constructor or is named "instance". Besides those of {@link Code}, an instruction may be:
 *
 * <pre>
 * bytes 196 21 0 0            code, as it is
 * frame I A / this @label     a full frame's locals and stack; @label is an uninitialised object
 * attribute NAME 0 1          an attribute of the code, as it is
 * </pre>
 */
public final class Trial extends ClassLoader implements Opcodes {
    private static final Map<String, byte[]> OTHERS = Assembler.assemble("""
            public class q/Root
                protected inherited:I
            public class q/Base extends q/Root
                protected guarded:I
                protected guard()V { return }
                protected <init>(I)V { aload 0, invokespecial q/Root.<init>()V, return }
                public <init>()V { aload 0, invokespecial q/Root.<init>()V, return }
            public class Sibling extends q/Base
            public class A
            public class B extends A
            public class C extends A
            public class D extends B
            public interface Face
            public interface Other
            public class Fault extends java/lang/Exception
            public class Flaw extends Fault
            """);
    private static final Map<String, Object> ITEMS = Map.of("top", TOP, "I", INTEGER, "F", FLOAT,
            "J", LONG, "D", DOUBLE, "null", NULL, "this", UNINITIALIZED_THIS,
            "Object", "java/lang/Object", "String", "java/lang/String",
            "Throwable", "java/lang/Throwable");

    /** The classes outside the JDK that linking asked for, in order. */
    public final List<String> requests = new ArrayList<>();
    private final byte[] subject;

    public Trial(byte[] subject, int version) {
        super(null);
        this.subject = subject.clone();
        this.subject[7] = (byte) version;
    }

    /** The class file for a case. */
    public static byte[] assemble(String text) {
        String[] parts = text.split("\\|");
        String[] head = parts[1].strip().split(" ");
        int parenthesis = head[0].indexOf('(');
        String name = head[0].substring(0, parenthesis);

        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC | ACC_SUPER, "p/T", null, "q/Base", new String[] {"Face"});
        writer.visitField(0, "own", "I", null, null);
        writer.visitField(0, "self", "Ljava/lang/Object;", null, null);
        boolean isStatic = !name.equals("<init>") && !name.equals("instance");
        MethodVisitor method = writer.visitMethod(isStatic ? ACC_STATIC : 0, name,
                Assembler.descriptor(head[0].substring(parenthesis)), null, null);
        Code code = new Code(method);
        for (String instruction : parts[2].split(",")) {
            emit(method, code, instruction.strip());
        }
        method.visitMaxs(Integer.parseInt(head[1]), Integer.parseInt(head[2]));
        return writer.toByteArray();
    }

    public static String label(String text) {
        return text.substring(0, text.indexOf('|')).strip();
    }

    private static void emit(MethodVisitor method, Code code, String instruction) {
        String[] words = instruction.split(" ");
        switch (words[0]) {
            case "bytes" -> Arrays.stream(numbers(words, 1)).forEach(method::visitInsn);
            case "attribute" -> method.visitAttribute(new Raw(words[1], true, numbers(words, 2)));
            case "frame" -> {
                int slash = Arrays.asList(words).indexOf("/");
                Object[] locals = items(code, words, 1, slash < 0 ? words.length : slash);
                Object[] stack = items(code, words, slash + 1, slash < 0 ? 0 : words.length);
                method.visitFrame(F_FULL, locals.length, locals, stack.length, stack);
            }
            default -> code.emit(instruction);
        }
    }

    private static int[] numbers(String[] words, int from) {
        return Arrays.stream(words, from, words.length).mapToInt(Integer::parseInt).toArray();
    }

    private static Object[] items(Code code, String[] words, int from, int to) {
        return Arrays.stream(words, from, to).map(word -> word.startsWith("@")
                ? code.label(word.substring(1)) : ITEMS.getOrDefault(word, word)).toArray();
    }

    /** Links the class without initialising it, and returns the error or null. */
    public LinkageError link() {
        try {
            Class<?> defined = defineClass("p.T", subject, 0, subject.length);
            requests.clear();
            defined.getConstructors();
            return null;
        } catch (LinkageError error) {
            return error;
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        requests.add(name);
        byte[] bytes = OTHERS.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    /**
     * Prints the outcome of each case under inference, under type checking that may fall back on
     * inference, and under type checking alone, with the classes that each loaded.
     */
    public static void printAll(String cases) {
        for (String text : cases.split("\n")) {
            if (text.isBlank()) {
                continue;
            }
            byte[] bytes = assemble(text);
            for (int version : new int[] {49, 50, 61}) {
                Trial trial = new Trial(bytes, version);
                System.out.println(label(text) + ", " + version + ": "
                        + describe(trial.link(), version) + " " + trial.requests);
            }
        }
    }

    /** Only the type checker's reasons are worded as java's are, and only in their first line. */
    private static String describe(LinkageError error, int version) {
        if (error == null) {
            return "ok";
        } else if (version < 50) {
            return error.getClass().getName();
        }
        // Updates of JDK 17 differ in how they word a branch that no method is long enough for.
        return error.toString().split("\n| in method '")[0].replaceFirst(
                "(Expecting a stackmap frame at branch target|Illegal target .* offset) 2147483647.*", "far");
    }
}
