import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Does what each argument says, in turn: a command, and its operand after a colon. */
public class Script {
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            int colon = step.indexOf(':');
            perform(colon < 0 ? step : step.substring(0, colon), step.substring(colon + 1));
        }
    }

    private static void perform(String command, String operand) throws Exception {
        switch (command) {
            case "out" -> System.out.println(operand);
            case "err" -> System.err.println(operand);
            case "part" -> System.err.print(operand);
            case "count" -> count(Integer.parseInt(operand));
            case "flood" -> flood(Integer.parseInt(operand));
            case "read" -> System.in.readAllBytes();
            case "copy" -> System.in.transferTo(System.out);
            case "exit" -> System.exit(Integer.parseInt(operand));
            case "halt" -> Runtime.getRuntime().halt(Integer.parseInt(operand));
            case "throw" -> throw new IllegalStateException(operand);
            case "sleep" -> Thread.sleep(Long.MAX_VALUE);
            case "spin" -> spin();
            case "await" -> await(new File(operand));
            case "need" -> Files.size(new File(operand).toPath());
            case "touch" -> new File(operand).createNewFile();
            case "use" -> Class.forName(operand);
            case "keep" -> keep(Integer.parseInt(operand));
            case "drop" -> KEPT.clear();
            case "hook" -> Runtime.getRuntime().addShutdownHook(new Hook(operand));
            default -> throw new IllegalArgumentException(command);
        }
    }

    private static void count(int last) {
        StringBuilder lines = new StringBuilder();
        for (int i = 1; i <= last; i++) {
            lines.append(i).append('\n');
        }
        System.out.print(lines);
    }

    private static void flood(int mebibytes) {
        byte[] line = "x".repeat(1 << 16).getBytes();
        for (int i = 0; i < mebibytes * 16; i++) {
            System.out.write(line, 0, line.length);
        }
    }

    private static void spin() {
        while (true) {
            try {
                while (true) {
                    Thread.onSpinWait();
                }
            } catch (Throwable ignored) {
                continue;
            }
        }
    }

    private static void await(File file) throws InterruptedException {
        while (!file.exists()) {
            Thread.sleep(10);
        }
    }

    private static void keep(int mebibytes) {
        for (int i = 0; i < mebibytes * 16; i++) {
            Block block = new Block(new long[8192]);
            for (int word = 0; word < block.words.length; word += 512) {
                block.words[word] = 1;
            }
            KEPT.add(block);
        }
    }

    private record Block(long[] words) {}

    /** Performs the steps of its operand, which are separated by commas. */
    private static final class Hook extends Thread {
        private final String steps;

        Hook(String steps) {
            this.steps = steps;
        }

        @Override
        public void run() {
            try {
                main(steps.split(","));
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
