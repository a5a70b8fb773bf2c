import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Uses args[0] inflaters twice, resets and keeps them, as the class library does for each jar. Prints how many. */
public class Inflaters {
    static void roundTrip(Inflater inflater, byte[] text, byte[] dictionary) throws DataFormatException {
        Deflater deflater = new Deflater(1, true);
        if (dictionary != null) {
            deflater.setDictionary(dictionary);
            inflater.setDictionary(dictionary);
        }
        deflater.setInput(text);
        deflater.finish();
        byte[] packed = new byte[1000];
        inflater.setInput(packed, 0, deflater.deflate(packed));
        deflater.end();
        byte[] back = new byte[text.length];
        int half = inflater.inflate(back, 0, 10);
        inflater.inflate(back, half, back.length - half);
        if (!Arrays.equals(back, text)) throw new AssertionError();
        inflater.reset();
    }

    public static void main(String[] args) throws DataFormatException {
        List<Inflater> kept = new ArrayList<>();
        while (kept.size() < Integer.parseInt(args[0])) {
            Inflater inflater = new Inflater(true);
            byte[] text = ("text " + kept.size()).repeat(20).getBytes();
            inflater.reset();
            roundTrip(inflater, text, null);
            roundTrip(inflater, text, text);
            kept.add(inflater);
        }
        kept.forEach(Inflater::end);
        System.out.println(kept.size());
    }
}
