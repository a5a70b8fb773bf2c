import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Performs its arguments, each a command and its operand after a colon. Those that it does not know
 * go to celled.c, which the property "library" names.
 */
public class Celled {
    private static native void perform(String step, String operand);

    public static void main(String[] args) throws Exception {
        if (System.getProperty("library") != null) {
            System.load(System.getProperty("library"));
        }
        for (String argument : args) {
            String[] parts = argument.split(":", 2);
            String operand = parts.length > 1 ? parts[1] : "";
            switch (parts[0]) {
                case "out" -> System.out.println(operand);
                case "err" -> System.err.println(operand);
                case "flood" -> System.out.println("x".repeat(Integer.parseInt(operand)));
                case "pid" -> System.out.println(ProcessHandle.current().pid());
                case "temp" -> temp();
                case "run" -> new ProcessBuilder("sh", "-c", operand).inheritIO().start().waitFor();
                case "destroy" -> System.out.println(
                        ProcessHandle.of(Long.parseLong(operand)).map(ProcessHandle::destroyForcibly).orElse(false));
                case "hook" -> Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
                case "await" -> {
                    while (!Files.exists(Path.of("go"))) {
                        Thread.sleep(5);
                    }
                }
                case "sleep" -> Thread.sleep(Long.MAX_VALUE);
                default -> perform(parts[0], operand);
            }
        }
    }

    private static void temp() throws Exception {
        Path file = Files.createTempFile("celled", null);
        perform("read", file.toString());
        Files.delete(file);
    }
}
