// modes: every comp
import static org.objectweb.asm.Opcodes.*;
import static support.Show.*;

import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodType;
import java.lang.invoke.StringConcatFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** The call sites that the VM links by itself, with all that javac emits and much that it does not. */
public class CallSites {
    static final Handle LAMBDA = bootstrap(LambdaMetafactory.class, "metafactory");
    static final Handle CONCAT = bootstrap(StringConcatFactory.class, "makeConcatWithConstants");
    static final Map<Class<?>, Object> SAMPLES = new LinkedHashMap<>();

    static {
        for (Object value : List.of(true, (byte) -3, 'é', (short) 300, 1 << 24 | 1, -1L << 40, 0.1f, 1e21)) {
            SAMPLES.put(MethodType.methodType(value.getClass()).unwrap().returnType(), value);
        }
        SAMPLES.put(Object.class, 7);
        SAMPLES.put(Integer.class, -8);
        SAMPLES.put(Character.class, '한');
        SAMPLES.put(Number.class, 2.5);
        SAMPLES.put(String.class, "text");
    }

    public static class Base {
        protected String guarded() {
            return "guarded";
        }

        public static String inherited() {
            return "inherited";
        }
    }

    /** Defines the interface Sam, and the class Host, whose method site is an invokedynamic. */
    static class Loader extends ClassLoader {
        final TreeSet<String> asked = new TreeSet<>();
        final ClassWriter host = begin(ACC_PUBLIC, "Host", Type.getInternalName(Base.class));

        static ClassWriter begin(int flags, String name, String superclass) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V11, flags, name, null, superclass, null);
            return writer;
        }

        Class<?> define(ClassWriter writer) {
            byte[] bytes = writer.toByteArray();
            return defineClass(null, bytes, 0, bytes.length);
        }

        Method sam(String descriptor) {
            ClassWriter writer = begin(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, "Sam", "java/lang/Object");
            writer.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "apply", descriptor, null, null);
            return define(writer).getMethods()[0];
        }

        MethodVisitor passingOn(String name, String descriptor) {
            MethodVisitor code = host.visitMethod(ACC_PUBLIC | ACC_STATIC, name, descriptor, null, null);
            int local = 0;
            for (Type type : Type.getArgumentTypes(descriptor)) {
                code.visitVarInsn(type.getOpcode(ILOAD), local);
                local += type.getSize();
            }
            return code;
        }

        Handle identity(Class<?> type) {
            String descriptor = descriptor(type, type);
            end(passingOn("identity", descriptor), descriptor);
            return new Handle(H_INVOKESTATIC, "Host", "identity", descriptor, false);
        }

        Method site(String descriptor, Handle bootstrap, Object... arguments) {
            MethodVisitor code = passingOn("site", descriptor);
            code.visitInvokeDynamicInsn("apply", descriptor, bootstrap, arguments);
            end(code, descriptor);
            return named(define(host), "site");
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            asked.add(name);
            return super.loadClass(name);
        }
    }

    static void end(MethodVisitor code, String descriptor) {
        code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    static Method named(Class<?> type, String name) {
        return Arrays.stream(type.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findAny().get();
    }

    static Handle bootstrap(Class<?> owner, String name) {
        return new Handle(H_INVOKESTATIC, Type.getInternalName(owner), name,
                Type.getMethodDescriptor(named(owner, name)), false);
    }

    static String descriptor(Class<?> result, Class<?>... parameters) {
        return MethodType.methodType(result, parameters).toMethodDescriptorString();
    }

    static void outcome(String label, Value value) {
        try {
            Object result = value.get();
            print(label, result, result == null ? null : result.getClass());
        } catch (Throwable thrown) {
            print(label, describe(thrown instanceof InvocationTargetException ? thrown.getCause() : thrown));
        }
    }

    /** Links a lambda for the identity function on a type, and applies it. */
    static void convert(String declared, String expected, Class<?> type, Object argument) {
        outcome(declared + " as " + expected + " by " + type, () -> {
            Loader loader = new Loader();
            Method apply = loader.sam(declared);
            Method site = loader.site("()LSam;", LAMBDA, Type.getType(declared), loader.identity(type),
                    Type.getType(expected));
            return apply.invoke(site.invoke(null), argument);
        });
    }

    static void conversions() {
        SAMPLES.forEach((own, sample) -> SAMPLES.keySet().forEach(other -> {
            String exact = descriptor(other, own);
            convert(exact, exact, other, sample);
            convert(descriptor(other.isPrimitive() ? other : Object.class, own.isPrimitive() ? own : Object.class),
                    exact, own, sample);
        }));
        String erased = descriptor(Object.class, Object.class), boxed = descriptor(Integer.class, Integer.class);
        convert(erased, boxed, int.class, null);
        convert(erased, boxed, int.class, "no number");
        convert(boxed, erased, Object.class, 1);
        convert("(J)V", "(J)V", long.class, 1L);
        convert("(J)V", "(J)J", long.class, 1L);
        convert("(I)I", "(II)I", int.class, 1);
    }

    static void refer(int kind, String owner, String name, String descriptor, String site, Object... captured) {
        outcome(kind + " " + owner + "." + name + " from " + site, () -> {
            Loader loader = new Loader();
            Type type = Type.getType(descriptor(Object.class));
            Method apply = loader.sam(type.getDescriptor());
            Handle target = new Handle(kind, owner, name, descriptor, kind == H_INVOKEINTERFACE);
            return apply.invoke(loader.site(site, LAMBDA, type, target, type).invoke(null, captured));
        });
    }

    static void references() {
        String string = descriptor(String.class), builder = "java/lang/StringBuilder";
        String ofString = "(Ljava/lang/String;)LSam;", ofList = "(Ljava/util/List;)LSam;";
        refer(H_INVOKESTATIC, "Host", "inherited", string, "()LSam;");
        refer(H_INVOKESTATIC, "Host", "absent", string, "()LSam;");
        refer(H_INVOKESTATIC, "Absent", "inherited", string, "()LSam;");
        refer(H_INVOKESTATIC, "Host", "inherited", string, "()Ljava/lang/Object;");
        refer(H_INVOKESTATIC, "Host", "inherited", string, ofString, "one too many");
        refer(H_INVOKESTATIC, "java/lang/Thread", "yield", "()V", "()LSam;");
        refer(H_INVOKESTATIC, "java/lang/Math", "max", "(JJ)J", "(JJ)LSam;", 1L << 40, 2L);
        refer(H_INVOKESTATIC, "java/lang/Math", "max", "(JJ)J", "(JI)LSam;", 1L, 2);
        refer(H_INVOKEVIRTUAL, "Host", "guarded", string, "(LHost;)LSam;", (Object) null);
        refer(H_INVOKEVIRTUAL, "java/lang/Object", "toString", string, ofString, "subclass");
        refer(H_INVOKEVIRTUAL, "java/lang/String", "length", "()I", ofList, List.of());
        refer(H_INVOKEVIRTUAL, "java/lang/String", "length", "()I", ofString, (Object) null);
        refer(H_INVOKEVIRTUAL, "java/lang/String", "coder", "()B", ofString, "inaccessible");
        refer(H_INVOKEINTERFACE, "java/util/Collection", "size", "()I", ofList, List.of(1));
        refer(H_INVOKEINTERFACE, "java/util/List", "toString", string, ofList, List.of(1));
        refer(H_NEWINVOKESPECIAL, builder, "<init>", "(Ljava/lang/String;)V", ofString, "built");
        refer(H_NEWINVOKESPECIAL, "java/lang/Number", "<init>", "()V", "()LSam;");
        refer(H_GETSTATIC, "java/lang/Integer", "MAX_VALUE", "I", "()LSam;");
    }

    static void lambdaClass() throws Exception {
        Loader loader = new Loader();
        Type type = Type.getType("()J");
        loader.sam(type.getDescriptor());
        Method site = loader.site("(J)LSam;", LAMBDA, type, loader.identity(long.class), type);
        loader.asked.clear();
        Class<?> lambda = site.invoke(null, 1L).getClass(), host = site.getDeclaringClass();
        print("the loader was asked for", loader.asked);
        print("class", stable(lambda.toGenericString()), lambda.getModifiers(), lambda.getNestHost(),
                lambda.getProtectionDomain() == host.getProtectionDomain(), lambda.getClassLoader() == loader);
        for (Object[] members : List.<Object[]>of(
                lambda.getDeclaredFields(), lambda.getDeclaredConstructors(), lambda.getDeclaredMethods())) {
            print("members", stable(Arrays.toString(members)));
        }
    }

    static void concatenate(String recipe, List<Class<?>> types, Object... values) {
        outcome(types.size() > 3 ? "many" : types.toString(), () -> new Loader()
                .site(descriptor(String.class, types.toArray(Class<?>[]::new)), CONCAT, recipe)
                .invoke(null, values));
    }

    static void concatenations() {
        SAMPLES.forEach((type, sample) -> {
            for (String recipe : List.of("\1", "<\1", "\1\0>", "ÿ\1Ā", "😀\1")) {
                concatenate(recipe, List.of(type), sample);
            }
            concatenate("\1\1", List.of(type, Object.class), sample, null);
        });
        concatenate("\1, ".repeat(SAMPLES.size()), new ArrayList<>(SAMPLES.keySet()), SAMPLES.values().toArray());
        for (int count : new int[] {100, 101}) {
            concatenate("\1".repeat(count), Collections.nCopies(count, long.class),
                    Collections.nCopies(count, 1L).toArray());
        }
        concatenate("", List.of());
        concatenate("only text", List.of());
        concatenate("\1\1", List.of(int.class), 1);
        concatenate("no mark", List.of(int.class), 1);
        concatenate("\1\2", List.of(int.class), 1);

        Object counting = new Object() {
            int calls;

            @Override
            public String toString() {
                return ++calls == 2 ? null : Integer.toString(calls);
            }
        };
        concatenate("\1 \1 \1", Collections.nCopies(3, Object.class), counting, counting, counting);
        String same = SAMPLES.get(String.class).toString(), empty = same.substring(same.length());
        print("a new string", same + "" == same, same + empty == same);
    }

    public static void main(String[] args) throws Exception {
        conversions();
        references();
        lambdaClass();
        concatenations();
    }
}
