// modes: every
import static support.Show.*;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;
import support.Data;

/** Zip and gzip files, through streams, ZipFile and the zip file system. */
public class Archives {
    public static void main(String[] args) throws Exception {
        Path path = Path.of("archive.zip");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(path))) {
            for (int size : new int[] {0, 1, 70_000}) {
                ZipEntry entry = new ZipEntry("földer/" + size);
                entry.setTime(1_000_000_000_000L);
                out.putNextEntry(entry);
                out.write(Data.letters(size));
            }
        }
        byte[] whole = Files.readAllBytes(path);
        print("archive", Data.digest(whole));
        try (ZipFile zip = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                print(entry.getName(), entry.getCrc(), Data.digest(zip.getInputStream(entry).readAllBytes()));
            }
        }
        try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(path)) {
            Files.copy(zip.getPath("földer/70000"), zip.getPath("copy"));
        }
        try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(path)) {
            print("file system", Data.digest(Files.readAllBytes(zip.getPath("copy"))));
        }
        Files.write(path, Arrays.copyOf(whole, whole.length / 2));
        show("truncated", () -> new ZipFile(path.toFile()));

        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(whole);
        }
        byte[] bytes = packed.toByteArray();
        show("gzip", () -> Data.digest(new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes()));
        show("short gzip", () -> new GZIPInputStream(new ByteArrayInputStream(bytes, 0, 500)).readAllBytes());
    }
}
