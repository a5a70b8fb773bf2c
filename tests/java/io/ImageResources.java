// modes: every
import static support.Show.*;

import java.net.URI;
import java.nio.file.*;
import support.Data;

/** Resources that Java code reads from the JDK's image. */
public class ImageResources {
    public static void main(String[] args) throws Exception {
        print("class", Data.digest(Object.class.getResourceAsStream("Object.class").readAllBytes()));
        print("missing", Object.class.getResource("Nothing.class"));
        Path path = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.sql/java/sql/Date.class");
        print("jrt", Files.size(path), Data.digest(Files.readAllBytes(path)));
    }
}
