// modes: every
// tags: sanitize slice
import static support.Show.*;

import java.io.*;
import support.Data;

/** FileInputStream, FileOutputStream and their descriptors. */
public class Streams {
    public static void main(String[] args) throws Exception {
        try (FileOutputStream out = new FileOutputStream("a")) {
            out.write(0x1ff);
            out.write("0123456789".getBytes(), 2, 5);
            out.write(new byte[0]);
            attempt("sync", out.getFD()::sync);
            attempt("write past the array", () -> out.write(new byte[4], 2, 3));
            attempt("write a negative length", () -> out.write(new byte[4], 0, -1));
            attempt("write at a huge offset", () -> out.write(new byte[4], Integer.MAX_VALUE, 2));
            thrownBy("write null", () -> out.write(null, 0, 0));
            show("read from an output", () -> new FileInputStream(out.getFD()).read());
        }
        try (FileOutputStream out = new FileOutputStream("a", true)) {
            out.write('!');
            print("appending position", out.getChannel().position());
        }

        FileInputStream in = new FileInputStream("a//");
        print("first", in.available(), in.read(), in.available());
        byte[] some = new byte[6];
        print("part", in.read(some, 1, 3), some, in.read(some, 6, 0));
        print("skip", in.skip(-2), in.read(), in.skip(100), in.available(), in.read(), in.read(some));
        show("skip before the start", () -> in.skip(-1000));
        show("read past the array", () -> in.read(some, 5, 2));
        in.close();
        in.close();
        print("valid", in.getFD().valid());
        show("closed read", in::read);
        show("closed read of some", () -> in.read(some));
        show("closed read of none", () -> in.read(some, 0, 0));
        show("closed read of all", in::readAllBytes);
        show("closed available", in::available);
        show("closed skip", () -> in.skip(1));
        attempt("closed sync", in.getFD()::sync);
        attempt("write to no descriptor", () -> new FileOutputStream(new FileDescriptor()).write(1));

        for (String name : new String[] {"missing", "", ".", "a/b", "no/such", "x".repeat(300), "nul\0"}) {
            show("open to read", () -> new FileInputStream(name));
            if (!name.equals("missing")) {
                show("open to write", () -> new FileOutputStream(name));
            }
        }
        attempt("full device", () -> new FileOutputStream("/dev/full").write(1));
        show("null device", () -> new FileInputStream("/dev/null").available());
        show("file with no size", () -> new String(new FileInputStream("/proc/sys/kernel/ostype").readAllBytes()));

        for (int size : new int[] {8191, 8193, 1 << 20, (2 << 20) + 17}) {
            byte[] data = Data.noise(size);
            try (FileOutputStream out = new FileOutputStream("größe-\ud83d\ude00")) {
                out.write(data, 3, size - 3);
            }
            try (FileInputStream back = new FileInputStream("größe-\ud83d\ude00")) {
                print("one read", back.read(data, 1, size - 1), Data.digest(data));
            }
        }
        print("names", new java.util.TreeSet<>(java.util.List.of(new File(".").list())));
    }
}
