// modes: every comp
import static support.Show.*;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import sun.misc.Unsafe;
import support.Await;

/** Native code has a process, with its descriptors, threads and signals; see native/citizen.c. */
public class Citizen {
    static native String context();
    static native long allocate();
    static native void openPipe(FileDescriptor from, FileDescriptor to);
    static native int writeTo(FileDescriptor descriptor);
    static native void visit(ThreadGroup group, boolean isDaemon, Runnable runnable);
    static native void runAfterEnd(Runnable runnable);
    static native int detach();
    static native int descend(int kib, Runnable runnable);
    static native void chainHandlers();
    static native boolean survivesFault();
    static native boolean isAsleep();
    static native boolean doze(int millis);

    static void memory() throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        long address = allocate();
        print("from malloc", (char) unsafe.getByte(address));
        unsafe.freeMemory(address);
    }

    static void descriptors() throws Exception {
        FileDescriptor from = new FileDescriptor(), to = new FileDescriptor();
        openPipe(from, to);
        try (var in = new FileInputStream(from)) {
            try (var out = new FileOutputStream(to)) {
                out.write("from Java, ".getBytes());
                writeTo(to);
            }
            print("native pipe", new BufferedReader(new InputStreamReader(in)).lines().toList());
        }
        try (var out = new FileOutputStream("written")) {
            print("Java's file", writeTo(out.getFD()), Files.size(Path.of("written")));
        }
        writeTo(FileDescriptor.out);
    }

    static void threads() throws Exception {
        Runnable report = () -> {
            Thread self = Thread.currentThread();
            print("attached", self.getName(), self.getPriority(), self.getThreadGroup().getName(),
                    self.isDaemon(), self.getContextClassLoader(), detach());
        };
        visit(new ThreadGroup("visitors"), false, report);
        synchronized (report) {
            print("its monitor is free");
        }
        visit(null, true, report);
        FutureTask<String> late = new FutureTask<>(() -> {
            System.gc();
            return Thread.currentThread().getName();
        });
        new Thread(() -> runAfterEnd(late), "ending").start();
        print("after its end", late.get());
        print("detaching main", detach());
        print("deep", descend(600, System::gc));
        thrownBy("endless", Citizen::recurse);
    }

    static void recurse() {
        descend(8, Citizen::recurse);
    }

    /** The VM starts its finalizer's thread when it first has work, which must disturb nobody. */
    @SuppressWarnings("deprecation")
    static void sleep() throws Exception {
        FutureTask<Boolean> sleeper = new FutureTask<>(() -> doze(300));
        new Thread(sleeper).start();
        Await.until(Citizen::isAsleep);
        new Object() {
            @Override
            protected void finalize() {}
        };
        System.gc();
        print("undisturbed", sleeper.get());
    }

    static void signals() throws Exception {
        chainHandlers();
        print("own fault", survivesFault(), survivesFault());
        try (var file = new RandomAccessFile("mapped", "rw")) {
            MappedByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
            file.setLength(0);
            thrownBy("the VM's fault", () -> {
                buffer.get(1 << 15);
                Thread.sleep(1);
            });
        }
    }

    public static void main(String[] args) throws Exception {
        Path classes = Path.of(Citizen.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        System.load(classes.resolveSibling("libjni_citizen.so").toString());
        String locale = System.getenv("LC_ALL");
        print("context", context().equals(
                ProcessHandle.current().pid() + " " + Path.of("").toRealPath() + " " + locale + " " + locale));
        sleep();
        memory();
        descriptors();
        threads();
        signals();
    }
}
