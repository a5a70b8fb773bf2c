package guards;

import static guards.Expect.*;

import java.util.*;
import java.util.zip.Deflater;

/** ZlibMemory LIMIT: zlib's memory counts against the limit. */
final class ZlibMemory {
    private ZlibMemory() {}

    private static final int DEFLATER_BYTES = 256 * 1024; // At least; see zconf.h.

    public static void main(String[] args) {
        int most = Integer.parseInt(args[0]) / DEFLATER_BYTES;
        List<Deflater> held = new ArrayList<>();
        try {
            while (held.size() <= most) {
                held.add(new Deflater());
            }
        } catch (OutOfMemoryError expected) {
            held.forEach(Deflater::end);
        }
        that(held.size() > most / 2 && held.size() <= most, held.size() + " deflaters fit the limit");
    }
}
