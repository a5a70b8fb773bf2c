import jdk.jfr.Event;
import jdk.jfr.Recording;

/** Uses the facility that its argument names. */
public class Uses {
    static class Tick extends Event {}

    static native Class<?>[] callHotSpot();

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "recording" -> new Recording().close();
            case "event" -> new Tick().commit();
            case "hotspot" -> {
                System.load(args[1]);
                callHotSpot();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("done");
    }
}
