// modes: every
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Every access mode on every type, and var handles of each shape called from compiled code. */
public class VarHandles {
    static long shared;
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long l;
    float f;
    double d;
    String text;
    final int fixed = 1;

    static void everyMode(String field, Object first, Object second) throws Throwable {
        VarHandle handle = MethodHandles.lookup().unreflectVarHandle(VarHandles.class.getDeclaredField(field));
        VarHandles holder = new VarHandles();
        for (AccessMode mode : AccessMode.values()) {
            if (!handle.isAccessModeSupported(mode) || mode.methodName().startsWith("weak")) {
                continue;
            }
            handle.set(holder, first);
            List<Object> arguments = new ArrayList<>(List.of(holder, second));
            int count = handle.accessModeType(mode).parameterCount();
            if (count == 3) {
                arguments.add(1, first);
            }
            print(field + " " + mode, handle.toMethodHandle(mode).invokeWithArguments(arguments.subList(0, count)),
                    handle.get(holder));
        }
    }

    public static void main(String[] args) throws Throwable {
        everyMode("z", true, false);
        everyMode("b", (byte) -100, (byte) -60);
        everyMode("c", 'a', '\u0102');
        everyMode("s", (short) -3, (short) 0x7ffe);
        everyMode("i", -7, 0x7ffffff0);
        everyMode("l", 1L << 40, -3L);
        everyMode("f", 1.5f, -0f);
        everyMode("d", Double.NaN, 2.5);
        everyMode("text", "first", "second");

        MethodHandles.Lookup lookup = MethodHandles.lookup();
        VarHandles holder = new VarHandles();
        VarHandle field = lookup.findVarHandle(VarHandles.class, "i", int.class);
        while (!field.weakCompareAndSet(holder, 0, 5)) {}
        print("field", field.compareAndSet(holder, 4, 6), (int) field.getAndAdd(holder, 2),
                (long) field.getAcquire(holder), (Object) field.get(holder));
        VarHandle statik = lookup.findStaticVarHandle(VarHandles.class, "shared", long.class);
        print("static", (long) statik.getAndBitwiseOr(1L << 50), shared);
        attempt("wrong type", () -> field.set(holder, "text"));
        attempt("wrong holder", () -> field.get((Object) "text"));
        attempt("exact", () -> print("unreached", (long) field.withInvokeExactBehavior().get(holder)));
        thrownBy("null holder", () -> field.get((VarHandles) null));
        attempt("final", () -> lookup.findVarHandle(VarHandles.class, "fixed", int.class).set(holder, 2));

        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] strings = (Object[]) Array.newInstance(String.class, 2);
        print("element", element.compareAndSet(strings, 1, null, "set"), strings);
        attempt("element's type", () -> element.setVolatile(strings, 0, 1));
        attempt("element's index", () -> element.getAndSet(strings, 2, "x"));

        byte[] bytes = new byte[12];
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN).set(bytes, 3, 0x0102030405060708L);
        VarHandle ints = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
        ByteBuffer direct = ByteBuffer.allocateDirect(12).put(bytes);
        print("views", bytes, (int) ints.get(direct, 5), (int) ints.getAndAdd(direct, 4, 1), direct.get(4));
        attempt("misaligned", () -> ints.getVolatile(direct, 1));
    }
}
