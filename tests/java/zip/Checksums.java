// modes: every
import static support.Show.*;

import java.nio.ByteBuffer;
import java.util.zip.*;
import support.Data;

/** CRC32 and Adler32, of bytes, arrays and direct buffers. */
public class Checksums {
    public static void main(String[] args) {
        byte[] data = Data.noise(1_200_000);
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(0x1f0);
            print("byte", sum.getValue());
            for (int length : new int[] {0, 1, 5553, data.length - 7}) {
                sum.update(data, 7, length);
                long ofArray = sum.getValue();
                sum.update(direct.limit(7 + length).position(7));
                print("length " + length, ofArray, sum.getValue());
            }
        }
    }
}
