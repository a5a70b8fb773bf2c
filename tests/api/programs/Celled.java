import java.lang.reflect.Field;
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
                case "hand" -> {
                    for (int i = operand.equals("free") ? 1000 : 1; i > 0; i--) {
                        perform(operand, Long.toString(allocate(operand.equals("free") ? 1 << 20 : 64 << 20)));
                    }
                }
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

    private static long allocate(long bytes) throws ReflectiveOperationException {
        Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return (long) instance.getType().getMethod("allocateMemory", long.class).invoke(instance.get(null), bytes);
    }

    private static void temp() throws Exception {
        Path file = Files.createTempFile("celled", null);
        perform("read", file.toString());
        Files.delete(file);
    }
}
