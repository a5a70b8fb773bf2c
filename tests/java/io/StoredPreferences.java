// options: -Djava.util.prefs.userRoot=home
import static support.Show.*;

import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.prefs.Preferences;
import java.util.stream.Stream;

/** java.util.prefs, with its lock files. */
public class StoredPreferences {
    public static void main(String[] args) throws Exception {
        Preferences node = Preferences.userRoot().node("shop/till");
        node.putInt("drawer", 7);
        node.sync();
        print("stored", Files.readString(Path.of("home/.java/.userPrefs/shop/till/prefs.xml")));
        try (Stream<Path> files = Files.walk(Path.of("home"))) {
            for (Path file : files.sorted().toList()) {
                print(file.toString(), PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
            }
        }
        node.removeNode();
        Preferences.userRoot().flush();
        print("removed", Files.exists(Path.of("home/.java/.userPrefs/shop/till")));
    }
}
