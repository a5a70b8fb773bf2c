package support;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Turns text into class files, for what javac will not emit.
 *
 * <pre>
 * public class p/B extends p/A implements I J version 49    also permits, nesthost, nestmembers
 *     public static final limit:I = 7                       a field with a ConstantValue
 *     public static twice(I)I { iload 0, dup, iadd, ireturn }
 *     public who()String                                    no body: returns "p/B.who"
 *     public abstract other()V
 * </pre>
 *
 * A body may span lines; {@link Code} describes its instructions. A class without a constructor
 * gets a public one. Object and String stand for those classes, in descriptors too.
 */
public final class Assembler implements Opcodes {
    private static final Map<String, Integer> FLAGS = Map.ofEntries(
            Map.entry("public", ACC_PUBLIC), Map.entry("protected", ACC_PROTECTED),
            Map.entry("private", ACC_PRIVATE), Map.entry("static", ACC_STATIC),
            Map.entry("final", ACC_FINAL), Map.entry("abstract", ACC_ABSTRACT),
            Map.entry("native", ACC_NATIVE), Map.entry("synchronized", ACC_SYNCHRONIZED),
            Map.entry("volatile", ACC_VOLATILE), Map.entry("class", ACC_SUPER),
            Map.entry("interface", ACC_INTERFACE | ACC_ABSTRACT));
    private static final List<String> CLAUSES =
            List.of("extends", "implements", "version", "permits", "nesthost", "nestmembers");

    private final Map<String, byte[]> classes = new LinkedHashMap<>();
    private ClassWriter writer;
    private String name;
    private String superName;
    private boolean needsConstructor;

    private Assembler() {}

    /** The class files, by binary name. */
    public static Map<String, byte[]> assemble(String text) {
        Assembler assembler = new Assembler();
        StringBuilder declaration = new StringBuilder();
        for (String line : text.split("\n")) {
            declaration.append(line).append('\n');
            if (declaration.indexOf("{") < 0 || line.contains("}")) {
                assembler.declare(declaration.toString().strip());
                declaration.setLength(0);
            }
        }
        assembler.endClass();
        return assembler.classes;
    }

    /** The class file of the only class in the text. */
    public static byte[] assembleOne(String text) {
        return assemble(text).values().iterator().next();
    }

    static String className(String name) {
        return name.equals("Object") || name.equals("String") ? "java/lang/".concat(name) : name;
    }

    public static String descriptor(String text) {
        StringBuilder result = new StringBuilder();
        for (int at = 0; at < text.length(); ) {
            int end = at + 1;
            if (text.startsWith("Object", at) || text.startsWith("String", at)) {
                end = at + 6;
                result.append("Ljava/lang/").append(text, at, end).append(';');
            } else {
                if (text.charAt(at) == 'L') {
                    end = text.indexOf(';', at) + 1;
                }
                result.append(text, at, end);
            }
            at = end;
        }
        return result.toString();
    }

    private void declare(String declaration) {
        if (declaration.isEmpty()) {
            return;
        }
        int brace = declaration.indexOf('{');
        String head = brace < 0 ? declaration : declaration.substring(0, brace);
        List<String> words = new ArrayList<>(List.of(head.strip().split(" ")));
        boolean isClass = words.contains("class") || words.contains("interface");
        int flags = 0;
        while (FLAGS.containsKey(words.get(0))) {
            flags |= FLAGS.get(words.remove(0));
        }

        if (isClass) {
            beginClass(flags, words);
        } else if (words.get(0).contains("(")) {
            method(flags, words.get(0),
                    brace < 0 ? null : declaration.substring(brace + 1, declaration.length() - 1));
        } else {
            String[] field = words.get(0).split(":");
            Object value = words.size() > 2 ? Code.constant(words.get(2)) : null;
            writer.visitField(flags, field[0], descriptor(field[1]), null, value);
        }
    }

    private void beginClass(int flags, List<String> words) {
        endClass();
        name = words.get(0);
        superName = clause(words, "extends", "java/lang/Object")[0];
        needsConstructor = (flags & ACC_INTERFACE) == 0;
        int version = Integer.parseInt(clause(words, "version", "61")[0]);
        int compute = version > V1_5 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS;
        writer = new ClassWriter(compute) {
            @Override
            protected String getCommonSuperClass(String first, String second) {
                return "java/lang/Object";
            }
        };
        writer.visit(version, flags, name, null, superName, clause(words, "implements"));
        for (String host : clause(words, "nesthost")) {
            writer.visitNestHost(host);
        }
        for (String member : clause(words, "nestmembers")) {
            writer.visitNestMember(member);
        }
        for (String subclass : clause(words, "permits")) {
            writer.visitPermittedSubclass(subclass);
        }
    }

    private static String[] clause(List<String> words, String keyword, String... absent) {
        int start = words.indexOf(keyword) + 1;
        if (start == 0) {
            return absent;
        }
        List<String> values = new ArrayList<>();
        for (int i = start; i < words.size() && !CLAUSES.contains(words.get(i)); i++) {
            values.add(className(words.get(i)));
        }
        return values.toArray(new String[0]);
    }

    private void method(int flags, String signature, String body) {
        int parenthesis = signature.indexOf('(');
        String method = signature.substring(0, parenthesis);
        needsConstructor &= !method.equals("<init>");
        MethodVisitor visitor = writer.visitMethod(
                flags, method, descriptor(signature.substring(parenthesis)), null, null);
        if ((flags & (ACC_ABSTRACT | ACC_NATIVE)) != 0) {
            return;
        }
        if (body == null) {
            visitor.visitLdcInsn(String.join(".", name, method));
            visitor.visitInsn(ARETURN);
        } else {
            new Code(visitor).emit(body);
        }
        visitor.visitMaxs(0, 0);
    }

    private void endClass() {
        if (writer == null) {
            return;
        }
        if (needsConstructor) {
            method(ACC_PUBLIC, "<init>()V",
                    String.join("", "aload 0, invokespecial ", superName, ".<init>()V, return"));
        }
        classes.put(name.replace('/', '.'), writer.toByteArray());
    }
}
