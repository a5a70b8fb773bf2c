// tags: launcher
import java.util.TimeZone;
import support.Launcher;

/** The default time zone, for each way of writing TZ. */
public class TimeZones {
    public static class Zone {
        public static void main(String[] args) {
            System.out.println(TimeZone.getDefault().getID());
        }
    }

    public static void main(String[] args) throws Exception {
        for (String zone : new String[] {null, "", "Asia/Seoul", ":Europe/Oslo", "posix/America/Lima", "XYZ-5:30", "<-03>3", "Nowhere/Land"}) {
            ProcessBuilder builder = Launcher.command("-cp", Launcher.ownClassPath(), Zone.class.getName());
            builder.environment().compute("TZ", (name, old) -> zone);
            Launcher.finish(builder);
        }
    }
}
