import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import jdk.jfr.Event;
import jdk.jfr.Recording;

/** Uses the facility that its argument names. */
public class Uses {
    static class Tick extends Event {}

    static native Class<?>[] callHotSpot();

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "recording" -> new Recording().close();
            case "event" -> new Tick().commit();
            case "hotspot" -> {
                System.load(args[1]);
                callHotSpot();
            }
            case "linker" -> {
                Field field = Lookup.class.getDeclaredField("IMPL_LOOKUP");
                field.setAccessible(true);
                MethodType type = MethodType.methodType(void.class, int.class, Class.forName("java.lang.invoke.MemberName"));
                ((Lookup) field.get(null)).findStatic(MethodHandle.class, "linkToStatic", type).invoke(1 << 30, null);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("done");
    }
}
