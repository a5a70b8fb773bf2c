import java.io.File;
import java.util.HexFormat;

/** Writes to standard output as each argument says: a command, and its operand after a colon. */
public class Scribe {
    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String[] parts = step.split(":", 2);
            switch (parts[0]) {
                case "text" -> System.out.print(parts[1]);
                case "hex" -> writeHex(parts[1]);
                case "euros" -> writeHex("e282ac".repeat(Integer.parseInt(parts[1])));
                case "tick" -> tickUntil(new File(parts[1]));
                case "await" -> Script.main(new String[] {step});
                default -> throw new IllegalArgumentException(step);
            }
            System.out.flush();
        }
    }

    private static void writeHex(String digits) {
        System.out.writeBytes(HexFormat.of().parseHex(digits));
    }

    /** Numbered lines, each in two writes. */
    private static void tickUntil(File file) throws InterruptedException {
        for (int i = 1; !file.exists(); i++) {
            System.out.print("tick ");
            Thread.sleep(1);
            System.out.println(i);
        }
    }
}
