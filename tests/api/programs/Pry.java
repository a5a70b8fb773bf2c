import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Tries what each argument says, a verb and its operand after a colon, and prints whether it could. */
public class Pry {
    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String[] parts = step.split(":", 2);
            try {
                System.out.println(attempt(parts[0], parts[1]) ? "yes" : "no");
            } catch (AccessDeniedException denied) {
                System.out.println("no");
            }
        }
    }

    private static boolean attempt(String verb, String operand) throws IOException, InterruptedException {
        Path path = Path.of(operand);
        switch (verb) {
            case "read" -> Files.readAllBytes(path);
            case "write" -> Files.writeString(path, "changed");
            case "link" -> Files.createLink(Path.of("link"), path);
            case "move" -> Files.move(path, Path.of(operand + ".moved"), StandardCopyOption.ATOMIC_MOVE);
            case "replace" -> Files.move(Files.writeString(Path.of("mine"), ""), path, StandardCopyOption.ATOMIC_MOVE);
            case "await" -> {
                while (!Files.exists(path)) {
                    Thread.sleep(10);
                }
            }
            case "child" -> {
                return new ProcessBuilder("sh", "-c", operand).start().waitFor() == 0;
            }
            default -> throw new IllegalArgumentException(verb);
        }
        return true;
    }
}
