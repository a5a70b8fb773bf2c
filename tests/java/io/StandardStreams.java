// stdin: first line
// stdin: second line
// compare: stderr
// modes: stress
import static support.Show.*;

import java.io.*;
import java.nio.ByteBuffer;

/** Descriptors 0 to 2, by every route. */
public class StandardStreams {
    public static void main(String[] args) throws Exception {
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        print("input", in.available(), in.read(), in.skip(5), in.getChannel().read(ByteBuffer.allocate(5)));
        print("rest", new BufferedReader(new InputStreamReader(System.in)).readLine(), System.in.read());
        print("by name", new String(new FileInputStream("/dev/stdin").readNBytes(5)));
        print("console", System.console(), System.inheritedChannel());

        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        out.write("stream\n".getBytes());
        out.getChannel().write(new ByteBuffer[] {ByteBuffer.wrap("chan".getBytes()), ByteBuffer.wrap("nel\n".getBytes())});
        System.err.println("before closing");
        System.err.close();
        System.err.println("after closing");

        // The number stays taken, or this file would become standard error.
        new FileOutputStream("file").close();
        print("closed", FileDescriptor.err.valid(), System.err.checkError(), new File("/proc/self/fd/2").getCanonicalPath());
    }
}
