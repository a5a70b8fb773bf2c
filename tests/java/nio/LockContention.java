import static support.Show.*;

import java.io.*;
import java.nio.channels.*;
import java.nio.file.*;
import support.Blocked;

/** A file lock that another process holds. */
public class LockContention {
    static FileChannel open() throws IOException {
        return new RandomAccessFile("file", "rw").getChannel();
    }

    public static class Holder {
        public static void main(String[] args) throws IOException {
            try (FileChannel channel = open()) {
                channel.lock(0, 10, false);
                System.out.println("locked");
                System.in.read();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process holder = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Holder.class.getName()).start();
        print("holder", holder.inputReader().readLine());
        FileChannel closing = open();
        print("try", closing.tryLock(), closing.tryLock(5, 1, true), closing.tryLock(10, 1, true));
        Blocked.until("closed", () -> closing.lock(0, 1, false), thread -> closing.close());
        Blocked.until("interrupted", open()::lock, Thread::interrupt);
        Blocked.until("granted", open()::lock, thread -> holder.getOutputStream().close());
        print("holder", holder.waitFor());
    }
}
