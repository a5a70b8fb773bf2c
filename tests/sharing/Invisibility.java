import driver.Host;
import driver.Processes;
import driver.Program;
import driver.Project;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import jdk.security.jarsigner.JarSigner;

/** Programs that have most of their classes in common each do what they do on java. */
public class Invisibility {
    private static final String WORD = "app/Word.class";

    /** So that a case proves something, each of its programs must differ from the others. */
    static void compareAll(Fixture fixture, Program... programs) throws Exception {
        Set<String> outputs = new HashSet<>();
        for (Program program : programs) {
            Fixture.check(outputs.add(fixture.compare(program)), program + " repeats one of " + outputs);
        }
    }

    static void replacedJar(Fixture fixture) throws Exception {
        Path jar = fixture.jar("live.jar", Fixture.files(""));
        String before = fixture.compare(Fixture.probe(jar, "run"));
        Host.Running running = fixture.server.start(Fixture.probe(jar, "runAfter", "signal"), fixture.folder);
        running.awaitLine("waiting");

        long size = Files.size(jar);
        Fixture.check(Files.size(fixture.jar("live.jar", Fixture.files("", "Word"))) == size, "the sizes differ");
        Fixture.check(!fixture.compare(Fixture.probe(jar, "run")).equals(before), "the jar has not changed");
        Files.createFile(fixture.folder.resolve("signal"));
        Fixture.check(running.finish().stdout().equals("waiting\none\n"), "a running program saw the new jar");

        Files.write(jar, Files.readAllBytes(fixture.jar("old.jar", Fixture.files(""))));
        Files.setLastModifiedTime(jar, Files.getLastModifiedTime(fixture.folder.resolve("old.jar")));
        Fixture.check(fixture.compare(Fixture.probe(jar, "run")).equals(before), "the jar has not changed back");
    }

    static void otherLinks(Fixture fixture, Path plain) throws Exception {
        Path moved = fixture.jar("moved.jar", Fixture.files("", "Base"));
        Path unsound = fixture.jar("unsound.jar", Fixture.files("", "Derived"));
        String word = Fixture.SECOND.resolve(WORD).toString();
        compareAll(fixture, Fixture.probe(plain, "run"), Fixture.probe(plain, "inject", word),
                Fixture.probe(moved, "run"), Fixture.probe(unsound, "run"), Fixture.probe(plain, "hideTwice", word));
        fixture.compare(Fixture.probe(plain, "run"));
        compareAll(fixture, Fixture.probe(plain, "loadTwice", plain.toString()),
                Fixture.probe(plain, "loadTwice", moved.toString()),
                Fixture.probe(plain, "loadTwice", unsound.toString()));

        Program internals = Fixture.probe(plain, "useInternals");
        compareAll(fixture, internals.withOptions("--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"), internals);
    }

    static Path sign(Fixture fixture, Path jar) throws Exception {
        Path store = fixture.folder.resolve("keys"), signed = fixture.folder.resolve("signed.jar");
        char[] password = "password".toCharArray();
        Processes.Child.start(new ProcessBuilder(Project.JDK_BIN.resolve("keytool").toString(),
                "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC", "-dname", "CN=test", "-alias", "test",
                "-keystore", store.toString(), "-storepass", new String(password))).finish().requireSuccess();
        KeyStore.Entry key =
                KeyStore.getInstance(store.toFile(), password).getEntry("test", new KeyStore.PasswordProtection(password));
        try (ZipFile in = new ZipFile(jar.toFile()); OutputStream out = Files.newOutputStream(signed)) {
            new JarSigner.Builder((KeyStore.PrivateKeyEntry) key).build().sign(in, out);
        }
        return signed;
    }

    static void provenance(Fixture fixture, Path plain) throws Exception {
        Path signed = sign(fixture, plain);
        Map<String, byte[]> tampered = new LinkedHashMap<>();
        try (ZipFile in = new ZipFile(signed.toFile())) {
            for (ZipEntry entry : Collections.list(in.entries())) {
                tampered.put(entry.getName(), in.getInputStream(entry).readAllBytes());
            }
        }
        tampered.put(WORD, Files.readAllBytes(Fixture.SECOND.resolve(WORD)));
        Map<String, byte[]> sealed = Fixture.files("Sealed: true\nImplementation-Version: 3\n");
        compareAll(fixture, Arrays.stream(new Path[] {plain, signed, fixture.jar("sealed.jar", sealed),
                fixture.jar("tampered.jar", tampered)}).map(jar -> Fixture.probe(jar, "provenance")).toArray(Program[]::new));

        sealed.remove(WORD);
        Program split = new Program(List.of(fixture.jar("part.jar", sealed).toString(), plain.toString()),
                "app.Probes", List.of("provenance"), List.of(), List.of());
        Fixture.check(fixture.compare(split).contains("SecurityException"), "the seal is not broken");
    }

    public static void main(String[] args) throws Exception {
        try (Fixture fixture = new Fixture(args)) {
            Path plain = fixture.jar("plain.jar", Fixture.files(""));
            replacedJar(fixture);
            otherLinks(fixture, plain);
            provenance(fixture, plain);
        }
    }
}
