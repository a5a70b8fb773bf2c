import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;

/** Uses its standard streams in the way that its first argument names. */
public class Streams {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "file" -> Files.copy(Path.of(args[1]), System.out);
            case "both" -> {
                byte[] data = Files.readAllBytes(Path.of(args[1]));
                for (int at = 0; at < data.length; at += 1000) {
                    System.out.write(data, at, Math.min(1000, data.length - at));
                    System.err.write(data, at, Math.min(1000, data.length - at));
                }
            }
            case "lines" -> {
                BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
                for (String line = in.readLine(); !line.equals("quit"); line = in.readLine()) {
                    System.out.println("got " + line);
                }
            }
            case "channel" -> Channels.newInputStream(new FileInputStream(FileDescriptor.in).getChannel())
                    .transferTo(System.out);
            case "device" -> new FileInputStream("/dev/stdin").transferTo(System.out);
            case "child" -> new ProcessBuilder("/bin/cat").inheritIO().start().waitFor();
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.flush();
    }
}
