import java.io.File;
import java.io.IOException;

/** Says "up", waits for the file in its first argument, and writes as the other two say. */
public class Talker {
    public static void main(String[] args) throws IOException, InterruptedException {
        System.out.println("up");
        while (!new File(args[0]).exists()) {
            Thread.sleep(10);
        }
        int count = Integer.parseInt(args[2]);
        switch (args[1]) {
            case "blocks" -> blocks(count);
            case "ticks" -> ticks(count);
            case "turns" -> turns(count);
            default -> throw new IllegalArgumentException(args[1]);
        }
    }

    /** Lines of 1 KiB, each of which starts with its number in eight digits. */
    private static void blocks(int count) throws IOException {
        byte[] line = ("x".repeat(1023) + "\n").getBytes();
        for (int i = 0; i < count; i++) {
            for (int digit = 7, rest = i; digit >= 0; digit--, rest /= 10) {
                line[digit] = (byte) ('0' + rest % 10);
            }
            System.out.write(line);
        }
    }

    private static void ticks(int count) throws InterruptedException {
        for (int i = 0; i < count; i++) {
            System.out.println("tick");
            Thread.sleep(10);
        }
    }

    /** One byte on each stream in turn. */
    private static void turns(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            System.out.write(new byte[] {'o'});
            System.err.write(new byte[] {'e'});
        }
    }
}
