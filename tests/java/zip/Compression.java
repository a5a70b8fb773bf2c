// modes: every
// tags: sanitize
import static support.Show.*;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.*;
import support.Data;

/** Deflater and Inflater. */
public class Compression {
    static ByteBuffer buffer(int size, boolean direct) {
        return (direct ? ByteBuffer.allocateDirect(size + 3) : ByteBuffer.allocate(size + 3)).position(3).mark();
    }

    static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position() - 3];
        buffer.get(3, bytes);
        return bytes;
    }

    static byte[] deflate(Deflater deflater, byte[] data, boolean fromDirect, boolean toDirect) {
        deflater.setInput(buffer(data.length, fromDirect).put(data).reset());
        deflater.finish();
        ByteBuffer out = buffer(data.length + 1000, toDirect);
        while (!deflater.finished()) {
            deflater.deflate(out);
        }
        return written(out);
    }

    /** One call inflates all that fits. */
    static String inflate(Inflater inflater, byte[] packed, int room, boolean fromDirect, boolean toDirect)
            throws DataFormatException {
        inflater.setInput(buffer(packed.length, fromDirect).put(packed).reset());
        ByteBuffer out = buffer(room, toDirect);
        inflater.inflate(out);
        return Data.digest(written(out)) + " " + inflater.finished() + " " + inflater.getRemaining();
    }

    static void roundTrips() throws Exception {
        byte[] data = Data.letters(300_000);
        for (int level : new int[] {0, 1, 6, 9}) {
            for (int kinds = 0; kinds < 4; kinds++) {
                boolean from = (kinds & 1) != 0;
                boolean to = (kinds & 2) != 0;
                Deflater deflater = new Deflater(level, from);
                byte[] packed = deflate(deflater, data, from, to);
                print("level " + level, Data.digest(packed), deflater.getAdler(), deflater.getBytesRead(),
                        inflate(new Inflater(from), packed, data.length, from, to));
                deflater.end();
            }
        }
        byte[] large = Data.noise(2_200_000);
        byte[] packed = deflate(new Deflater(), large, false, false);
        print("large", inflate(new Inflater(), packed, large.length + 1, false, false));
        print("cut short", inflate(new Inflater(), packed, 1 << 20, false, false));
        print("zeros", inflate(new Inflater(), deflate(new Deflater(), new byte[3 << 20], false, false), 3 << 20, false, false));
    }

    static void settings() throws Exception {
        byte[] data = Data.letters(5000);
        byte[] out = new byte[10_000];
        Deflater deflater = new Deflater();
        deflater.setInput(data);
        print("flushes", deflater.deflate(out), deflater.deflate(out, 0, 100, Deflater.SYNC_FLUSH),
                deflater.deflate(out, 0, out.length, Deflater.FULL_FLUSH), deflater.deflate(out, 0, 0));
        deflater.setInput(data);
        deflater.deflate(out);
        deflater.setLevel(0);
        deflater.setStrategy(Deflater.HUFFMAN_ONLY);
        print("new settings", deflater.deflate(out, 0, 10), deflater.deflate(out), Data.digest(deflate(deflater, data, false, false)));
        attempt("dictionary too late", () -> deflater.setDictionary(data));
        show("bad level", () -> new Deflater(10));

        Deflater primed = new Deflater();
        primed.setDictionary(buffer(1000, true).put(data, 0, 1000).reset());
        byte[] packed = deflate(primed, Arrays.copyOf(data, 1000), false, false);
        Inflater inflater = new Inflater();
        print("needs one", inflate(inflater, packed, 1000, false, false), inflater.needsDictionary(), inflater.getAdler());
        attempt("wrong dictionary", () -> inflater.setDictionary(data, 1, 1000));
        inflater.setDictionary(data, 0, 1000);
        print("with it", inflater.inflate(out), inflater.finished());
        primed.reset();
        inflater.reset();
        print("reset", inflate(inflater, deflate(primed, data, false, false), 5000, false, false));
        inflater.end();
        show("ended", inflater::getAdler);
    }

    static void damage() {
        byte[] packed = deflate(new Deflater(), Data.letters(5000), false, false);
        for (int index : new int[] {0, 1, 2, 5, packed.length / 2, packed.length - 1}) {
            byte[] damaged = packed.clone();
            damaged[index] ^= 0x57;
            Inflater inflater = new Inflater();
            show("damage at " + index, () -> inflate(inflater, damaged, 9000, false, false));
            print("consumed", inflater.getBytesRead(), inflater.getBytesWritten(), inflater.getRemaining());
        }
    }

    public static void main(String[] args) throws Exception {
        roundTrips();
        settings();
        damage();
        for (int i = 0; i < 300; i++) {
            new Deflater().setDictionary(new byte[1]); // Left to the collector, or to the isolate's end.
        }
    }
}
