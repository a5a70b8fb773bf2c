import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;

/** Inflates a class file in pieces of many sizes. A warm process takes it from its cache, which must not show. */
public class Unpacker {
    public static void main(String[] args) throws Exception {
        byte[] plain = Unpacker.class.getResourceAsStream("Probe.class").readAllBytes();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (var out = new DeflaterOutputStream(packed, new Deflater(6, true))) {
            out.write(plain);
        }
        byte[] input = Arrays.copyOf(packed.toByteArray(), packed.size() + 3);

        Inflater inflater = new Inflater(true);
        for (int size : new int[] {100, 1, 1000, plain.length - 1, plain.length, plain.length + 1}) {
            for (ByteBuffer piece : new ByteBuffer[] {ByteBuffer.allocate(size), ByteBuffer.allocateDirect(size)}) {
                inflater.setInput(input);
                inflater.inflate(piece);
                inflater.reset();
                System.out.print(inflater.inflate(piece.clear()) + " " + inflater.needsInput());

                inflater.setInput(input);
                ByteBuffer whole = ByteBuffer.allocate(plain.length);
                while (!inflater.finished() && !inflater.needsInput()) {
                    inflater.inflate(piece.clear());
                    whole.put(piece.flip());
                }
                System.out.println(" " + Arrays.equals(whole.array(), plain) + " " + inflater.finished() + " "
                        + inflater.getRemaining() + " " + inflater.getBytesRead() + " " + inflater.getBytesWritten());
                inflater.reset();
            }
        }
    }
}
