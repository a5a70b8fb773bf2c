import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import parts.Raw;

/** The format checks of JVMS 4.8, with their errors and messages. */
public class Format extends ClassLoader implements Opcodes {
    private static final int[] VERSIONS = {45, 48, 49, 50, 51, 52, 55, 60, 61};
    private static final String OBJECT = "java/lang/Object";

    public static void main(String[] args) {
        versions();
        flags();
        names();
        members();
        attributes();
        truncations();
    }

    private static String define(byte[] bytes) {
        try {
            new Format().defineClass(null, bytes, 0, bytes.length);
            return "ok";
        } catch (LinkageError error) {
            return error.toString();
        }
    }

    private static byte[] build(int flags, Consumer<ClassWriter> contents) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, flags, "T", null, OBJECT, null);
        contents.accept(writer);
        return writer.toByteArray();
    }

    /** Prints the outcome in each version where it differs from the one before. */
    private static void show(String label, int flags, Consumer<ClassWriter> contents) {
        byte[] bytes = build(flags, contents);
        String last = "";
        for (int version : VERSIONS) {
            bytes[7] = (byte) version;
            String outcome = define(bytes);
            if (!outcome.equals(last)) {
                System.out.println(label + ", from " + version + ": " + outcome);
            }
            last = outcome;
        }
    }

    private static void show(String label, Consumer<ClassWriter> contents) {
        show(label, ACC_PUBLIC, contents);
    }

    private static MethodVisitor method(ClassWriter writer, int flags, String name, String type) {
        MethodVisitor method = writer.visitMethod(flags, name, type, null, null);
        if ((flags & (ACC_NATIVE | ACC_ABSTRACT)) == 0) {
            method.visitInsn(RETURN);
            method.visitMaxs(0, 300);
        }
        return method;
    }

    private static void versions() {
        byte[] bytes = build(0, writer -> {});
        for (int major : new int[] {0, 44, 45, 55, 56, 60, 61, 62, 255}) {
            for (int minor : new int[] {0, 1, 0xffff}) {
                bytes[4] = (byte) (minor >> 8);
                bytes[5] = (byte) minor;
                bytes[7] = (byte) major;
                System.out.println(major + "." + minor + ": " + define(bytes));
            }
        }
    }

    private static void flags() {
        int asInterface = ACC_INTERFACE | ACC_ABSTRACT;
        for (int high = 0; high < 16; high++) {
            for (int low = 0; low <= high; low++) {
                int flags = 1 << high | 1 << low;
                String hex = Integer.toHexString(flags);
                show("class " + hex, flags, w -> {});
                show("inner class " + hex, w -> w.visitInnerClass("T$I", "T", "I", flags));
                show("field " + hex, w -> w.visitField(flags, "f", "I", null, null));
                show("method " + hex, w -> method(w, flags, "m", "()V"));
                show("interface method " + hex, asInterface,
                        w -> method(w, flags | ACC_PUBLIC, "m", "()V"));
            }
            int flag = 1 << high;
            show("interface " + flag, asInterface | flag, w -> {});
            show("constant " + flag, asInterface,
                    w -> w.visitField(flag ^ (ACC_PUBLIC | ACC_STATIC | ACC_FINAL), "f", "I", null, null));
            show("lone interface method " + flag, asInterface, w -> method(w, flag, "m", "()V"));
            show("constructor " + flag, w -> method(w, flag, "<init>", "()V"));
            show("initialiser " + flag, w -> method(w, flag, "<clinit>", "()V"));
        }
        show("interface constructor", asInterface, w -> method(w, ACC_PUBLIC, "<init>", "()V"));
    }

    private static void names() {
        for (String name : new String[] {"", "a", "1a", "a1", "a-b", "a b", "a.b", "a;", "a[", "a/b",
                "/a", "a/", "a//b", "a/1", "<a>", "a>", "<init>", "<clinit>", "\u00e9", "[I", "[V",
                "[La;", "[La", "[L;", "[".repeat(256) + "I"}) {
            String label = " '" + name + "'";
            show("class" + label, w -> w.newClass(name));
            show("field" + label, w -> w.visitField(0, name, "I", null, null));
            show("method" + label, w -> method(w, ACC_PUBLIC, name, "()V"));
            show("field reference" + label, w -> w.newField("T", name, "I"));
            show("method reference" + label, w -> w.newMethod("T", name, "()V", false));
            show("class in a descriptor" + label, w -> w.newField("T", "f", "L" + name + ";"));
        }
        for (String type : new String[] {"", "V", "I", "II", "X", "L", "La", "[", "(", "()", "()V",
                "()I", "(V)V", "()VV", "()[V", "(I)V", "(La)V", "(L);)V", "(" + "J".repeat(128) + ")V"}) {
            String label = " of type '" + type + "'";
            show("field" + label, w -> w.visitField(0, "f", type, null, null));
            show("method" + label, w -> w.visitMethod(ACC_NATIVE, "m", type, null, null));
            show("field reference" + label, w -> w.newField("T", "f", type));
            show("method type" + label, w -> w.newMethodType(type));
            for (String name : new String[] {"m", "<init>", "<clinit>"}) {
                show(name + " reference" + label, w -> w.newMethod("T", name, type, true));
            }
        }
        for (int[] text : new int[][] {{0, 65, 65}, {0xc0, 0x80, 65}, {0xc1, 0x81, 65},
                {0xe0, 0x81, 0x81}, {0xed, 0xa0, 0x80}, {0x80, 65, 65}, {65, 65, 0xc2},
                {0xe1, 0x80, 65}, {0xf0, 0x80, 0x80}}) {
            byte[] bytes = build(0, w -> w.newUTF8("###"));
            int at = new String(bytes, StandardCharsets.ISO_8859_1).indexOf("###");
            for (int i = 0; i < text.length; i++) {
                bytes[at + i] = (byte) text[i];
            }
            for (int version : new int[] {47, 48}) {
                bytes[7] = (byte) version;
                System.out.println(Arrays.toString(text) + ", " + version + ": " + define(bytes));
            }
        }
    }

    private static void members() {
        show("two fields", w -> {
            w.visitField(0, "f", "I", null, null);
            w.visitField(0, "f", "J", null, null);
            w.visitField(ACC_STATIC, "f", "I", null, null);
        });
        show("two methods", w -> {
            method(w, 0, "m", "()V");
            method(w, ACC_NATIVE, "m", "()V");
        });
        String runnable = "java/lang/Runnable";
        show("two interfaces", w -> w.visit(V17, 0, "T", null, OBJECT, new String[] {runnable, runnable}));
        show("array interface", w -> w.visit(V17, 0, "T", null, OBJECT, new String[] {"[I"}));
        show("array superclass", w -> w.visit(V17, 0, "T", null, "[I", null));
        show("array class", w -> w.visit(V17, 0, "[I", null, OBJECT, null));
        show("no superclass", w -> w.visit(V17, 0, "T", null, null, null));
        show("interface's superclass",
                w -> w.visit(V17, ACC_INTERFACE | ACC_ABSTRACT, "T", null, "java/lang/Number", null));
        show("module entry", w -> w.newModule("m"));
        show("no code", w -> w.visitMethod(0, "m", "()V", null, null));
        show("native with code", w -> method(w, ACC_NATIVE, "m", "()V").visitInsn(RETURN));
        show("no room for arguments", w -> method(w, 0, "m", "(J)V").visitMaxs(0, 2));
        show("initialiser with arguments", w -> method(w, ACC_STATIC, "<clinit>", "(I)V"));
        show("constructor with a result", w -> method(w, 0, "<init>", "()I"));
        for (String type : new String[] {"Z", "J", "F", "[I", "Ljava/lang/String;", "LT;"}) {
            for (Object value : new Object[] {1, 1L, "text"}) {
                show(type + " = " + value, w -> w.visitField(ACC_STATIC, "f", type, null, value));
            }
        }
        show("instance constant", w -> w.visitField(0, "f", "I", null, "text"));
        for (int kind = 0; kind <= 10; kind++) {
            int tag = kind;
            for (String name : new String[] {"m", "<init>"}) {
                String type = tag <= H_PUTSTATIC ? "I" : "()V";
                show("handle " + tag + " " + name, w -> w.newHandle(tag, "T", name, type, false));
                show("interface handle " + tag + " " + name,
                        w -> w.newHandle(tag, "T", name, type, true));
            }
        }
        Handle bootstrap = new Handle(H_INVOKESTATIC, "T", "b", "()V", false);
        for (String type : new String[] {"I", "()V"}) {
            show("call site " + type, w -> w.newInvokeDynamic("m", type, bootstrap, 1));
            show("dynamic constant " + type, w -> w.newConstantDynamic("m", type, bootstrap, 1));
        }
        show("variable twice", w -> variables(w, 0, 0));
        show("variable past the locals", w -> variables(w, 0, 299));
        show("inner class twice", w -> w.visitAttribute(
                new Raw("InnerClasses", false, 0, 2, 0, 2, 0, 4, 0, 0, 0, 0, 0, 2, 0, 4, 0, 0, 0, 0)));
        show("host and members", w -> {
            w.visitNestHost("H");
            w.visitNestMember("M");
        });
        show("final and sealed", ACC_FINAL, w -> w.visitPermittedSubclass("S"));
    }

    private static void variables(ClassWriter writer, int... slots) {
        MethodVisitor method = method(writer, ACC_STATIC, "m", "()V");
        Label start = new Label();
        method.visitLabel(start);
        method.visitInsn(RETURN);
        for (int slot : slots) {
            method.visitLocalVariable("v", "J", null, start, start, slot);
        }
    }

    /** Each attribute in each place, with several contents. Entry 1 is text, and 2 a class. */
    private static void attributes() {
        int[][] contents = {{}, {0, 0}, {0, 1}, {0, 2}, {0, 1, 0, 1}, {0, 1, 0, 2}, {0, 2, 0, 0}};
        for (String name : """
                ConstantValue Code Exceptions SourceFile LineNumberTable LocalVariableTable \
                LocalVariableTypeTable InnerClasses Synthetic Deprecated EnclosingMethod Signature \
                SourceDebugExtension RuntimeVisibleAnnotations RuntimeInvisibleTypeAnnotations \
                RuntimeVisibleParameterAnnotations AnnotationDefault StackMapTable BootstrapMethods \
                MethodParameters NestHost NestMembers Record PermittedSubclasses Unknown""".split(" ")) {
            for (int[] bytes : contents) {
                attribute(name, bytes, 1);
            }
            attribute(name, contents[1], 2);
            attribute(name, contents[2], 2);
        }
    }

    private static void attribute(String name, int[] bytes, int times) {
        String label = times + " " + name + Arrays.toString(bytes) + " of ";
        show(label + "class", w -> add(w::visitAttribute, name, false, bytes, times));
        show(label + "field", w -> add(w.visitField(ACC_STATIC, "f", "I", null, null)::visitAttribute,
                name, false, bytes, times));
        show(label + "method",
                w -> add(method(w, 0, "m", "()V")::visitAttribute, name, false, bytes, times));
        show(label + "code",
                w -> add(method(w, 0, "m", "()V")::visitAttribute, name, true, bytes, times));
        show(label + "component", w -> add(w.visitRecordComponent("c", "I", null)::visitAttribute,
                name, false, bytes, times));
    }

    private static void add(Consumer<Raw> owner, String name, boolean inCode, int[] bytes, int times) {
        for (int i = 0; i < times; i++) {
            owner.accept(new Raw(name, inCode, bytes));
        }
    }

    private static void truncations() {
        byte[] whole = build(0, w -> {
            w.visitSource("T.java", null);
            w.visitField(ACC_STATIC, "f", "J", null, 1L);
            variables(w, 0);
        });
        for (int length = 0; length <= whole.length + 1; length++) {
            System.out.println(length + " bytes: " + define(Arrays.copyOf(whole, length)));
        }
        whole[0] = 0;
        System.out.println("magic: " + define(whole));
    }
}
