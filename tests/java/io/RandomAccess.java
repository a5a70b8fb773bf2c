// modes: stress
import static support.Show.*;

import java.io.*;

/** RandomAccessFile. */
public class RandomAccess {
    public static void main(String[] args) throws Exception {
        show("missing", () -> new RandomAccessFile("file", "r"));
        show("folder", () -> new RandomAccessFile(".", "r"));
        for (String mode : new String[] {"rw", "rws", "rwd"}) {
            try (RandomAccessFile file = new RandomAccessFile("file", mode)) {
                file.seek(file.length());
                file.writeUTF(mode);
                print(mode, file.getFilePointer());
            }
        }

        RandomAccessFile file = new RandomAccessFile("file", "rw");
        print("read", file.readUTF(), file.read(), file.getFilePointer());
        file.seek(100);
        print("past the end", file.read(), file.read(new byte[2]), file.length());
        file.writeLong(-2);
        file.setLength(104);
        print("shortened", file.length(), file.getFilePointer());
        file.seek(2);
        file.setLength(5_000_000_000L);
        print("lengthened", file.length(), file.getFilePointer());
        file.seek(4_999_999_999L);
        print("in the hole", file.read(), file.read());
        file.setLength(1);
        attempt("negative length", () -> file.setLength(-1));
        attempt("negative position", () -> file.seek(-1));
        file.close();
        show("closed length", file::length);
        show("closed position", file::getFilePointer);
        attempt("closed seek", () -> file.seek(0));
        attempt("closed write", () -> file.write(1));
        attempt("closed resize", () -> file.setLength(0));

        try (RandomAccessFile readOnly = new RandomAccessFile("file", "r")) {
            attempt("write to read-only", () -> readOnly.write(new byte[1]));
            attempt("resize read-only", () -> readOnly.setLength(0));
        }
    }
}
