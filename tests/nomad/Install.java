import driver.Installation;
import driver.Project;
import java.io.Reader;
import java.nio.file.Files;
import java.util.Properties;

/** For scripts: prints the folder of NAME=VERSION from conda-forge, or of a service of the benchmarks. */
public class Install {
    public static void main(String[] args) throws Exception {
        String name = args[0];
        if (name.contains("=")) {
            System.out.println(Installation.fromConda(name));
            return;
        }
        Properties keys = new Properties();
        try (Reader in = Files.newBufferedReader(Project.TESTS.resolve("bench/services/" + name + ".properties"))) {
            keys.load(in);
        }
        System.out.println(Installation.of(name, keys.getProperty("install")));
    }
}
