// modes: comp
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import support.Code;
import support.Show;
import support.World;

/** A NullPointerException says what could not be done, and what was null (JEP 358). */
public class NullMessages extends ClassLoader {
    public static class Cases {
        static Cases shared;
        static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
        Cases next;
        Cases[] all = new Cases[400];
        long wide;
        int index;

        static <T> T none() { return null; }
        static Cases make(int[][] a, String b, Object c, StringBuilder d, List<?> e) { return null; }
        int zero() { return 0; }
        void take(long a, boolean b, byte c, char d, short e, float f, double g) {}
        static Cases ring(int length) {
            Cases head = new Cases();
            head.next = length == 0 ? null : ring(length - 1);
            return head;
        }

        public void loadInt() { int[] a = null; index = a[0]; }
        public void loadLong() { long[] a = null; wide = a[0]; }
        public void loadFloat() { float[] a = null; index = (int) a[0]; }
        public void loadDouble() { double[] a = null; index = (int) a[0]; }
        public void loadByte() { byte[] a = null; index = a[0]; }
        public void loadChar() { char[] a = null; index = a[0]; }
        public void loadShort() { short[] a = null; index = a[0]; }
        public void loadObject() { Cases[] a = null; next = a[0]; }
        public void storeLong() { long[] a = null; a[0] = 1; }
        public void storeBoolean() { boolean[] a = null; a[0] = true; }
        public void storeObject() { Object[] a = null; a[0] = this; }
        public void increment() { long[] a = null; wide = a[0]++; }
        public void length() { index = deep[0][0][0][0][0][0].length; }
        public void rethrow() { Error e = null; throw e; }
        public void lock() { synchronized (next) { index++; } }
        public void read() { index = next.index; }
        public void write() { next.wide = 1; }
        public void ofStatic() { shared.zero(); }
        public void primitives() { next.take(1, true, (byte) 1, 'c', (short) 1, 1, 1); }
        public void ofInterface() { List<String> list = null; list.add(0, ""); }
        public void ofString() { String s = null; s.concat(""); }
        public void ofBuilder() { StringBuilder s = null; s.append(s); }
        public void ofArray() { String[] s = null; s.clone(); }
        public void unboxing() { Integer boxed = null; index = boxed; }
        public void result() { make(null, null, null, null, null).zero(); }
        public void castResult() { Cases.<Cases>none().zero(); }
        public void fieldOfResult() { ring(0).next.zero(); }
        public void longChain() { ring(6).next.next.next.next.next.next.next.zero(); }
        public void ofNew() { new Cases().next.zero(); }
        public void literal() { ((Cases) null).zero(); }
        public void either() { (index == 0 ? next : shared).zero(); }
        public void assigned() { Cases c; (c = next).zero(); }
        public void constantIndex() { all[5].zero(); }
        public void byteIndex() { all[100].zero(); }
        public void shortIndex() { all[300].zero(); }
        public void fieldIndex() { all[index].zero(); }
        public void localIndex() { int i = 1; all[i++].zero(); }
        public void callIndex() { all[zero()].zero(); }
        public void sumIndex() { all[index + 1].zero(); }
        public void nestedIndex() { int[] i = {0}; all[i[i[i[i[i[i[0]]]]]]].zero(); }
        public void explicit() { throw new NullPointerException(); }
        public void inNative() { System.arraycopy(null, 0, all, 0, 0); }
        public void inHandler() {
            try {
                throw new Error();
            } catch (Error e) {
                e.getCause().toString();
            }
        }
        public void inSwitch() {
            switch (index) {
                case 0 -> next.zero();
                default -> shared.zero();
            }
        }
        public void parameter(long a, Cases b) { b.zero(); }
        public static void staticParameter(long a, Cases b) { b.zero(); }
        public void overwritten(long a, Cases b) { b = next; b.zero(); }
        public void overwrittenOnOnePath(long a, Cases b) {
            if (a != 0) {
                b = this;
            }
            b.zero();
        }
        public void overwrittenLater(long a, Cases b) {
            while (a == 0) {
                b = b.next;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        run(Cases.class);
        try (InputStream in = Cases.class.getResourceAsStream("NullMessages$Cases.class")) {
            ClassWriter writer = new ClassWriter(0);
            new ClassReader(in).accept(writer, ClassReader.SKIP_DEBUG);
            byte[] bytes = writer.toByteArray();
            run(new NullMessages().defineClass(null, bytes, 0, bytes.length));
        }

        for (int end = 2; end <= 3; end++) {
            byte[] bytes = variableUntil(end);
            run(new NullMessages().defineClass(null, bytes, 0, bytes.length));
        }

        World world = new World("""
                public class Old version 49
                    public static inside()V { jsr s, return, s:, astore 0, aconst_null, athrow }
                    public static after()V { jsr s, aconst_null, athrow, s:, astore 0, ret 0 }
                    public static backwards()V { goto b, a:, athrow, b:, aconst_null, goto a }
                """);
        for (String name : List.of("inside", "after", "backwards")) {
            world.showCall(name, "Old." + name);
        }
        world.run("unlock", "aconst_null, monitorexit");
        world.run("wide local", "aconst_null, astore 300, aload 300, arraylength, pop");
        world.run("swapped", "aconst_null, astore 0, iconst_0, aload 0, swap, aaload, pop");
        world.run("dynamic", "condy none:[I java/lang/invoke/ConstantBootstraps.nullConstant("
                + "Ljava/lang/invoke/MethodHandles$Lookup;StringLjava/lang/Class;)Object, arraylength, pop");
    }

    /** A class whose method loads a local at offset 2, and names it up to the given offset. */
    private static byte[] variableUntil(int end) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, "Range", null, "java/lang/Object", null);
        MethodVisitor method = writer.visitMethod(
                Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC, "until" + end, "()V", null, null);
        Code code = new Code(method);
        code.emit("0:, aconst_null, astore 0, 2:, aload 0, 3:, athrow");
        method.visitLocalVariable("named", "[I", null, code.label("0"), code.label("" + end), 0);
        method.visitMaxs(1, 1);
        return writer.toByteArray();
    }

    private static void run(Class<?> cases) throws Exception {
        Method[] methods = cases.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.getDeclaringClass() != cases) {
                continue;
            }
            try {
                boolean isStatic = Modifier.isStatic(method.getModifiers());
                method.invoke(isStatic ? null : cases.getConstructor().newInstance(),
                        Arrays.copyOf(new Object[] {0L, null}, method.getParameterCount()));
                throw new AssertionError(method);
            } catch (InvocationTargetException e) {
                Show.print(method.getName(), e.getCause());
            }
        }
    }
}
