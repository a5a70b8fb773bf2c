// options: -Dcolour=blue
import static support.Show.*;

/** System.setProperties(null) goes back to the properties that the program started with. */
public class ResetProperties {
    public static void main(String[] args) {
        System.setProperty("colour", "red");
        System.setProperty("added", "yes");
        System.clearProperty("user.dir");
        System.setProperties(null);
        for (String key : new String[] {"colour", "added", "java.class.path", "file.encoding", "java.version"}) {
            print(key, System.getProperty(key));
        }
        print("user.dir", System.getProperty("user.dir").equals(new java.io.File("").getAbsolutePath()));
    }
}
