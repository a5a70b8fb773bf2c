// tags: sanitize
import static java.nio.charset.StandardCharsets.*;
import static support.Tally.repeat;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Random;
import support.Tally;

/** Searching, comparing, hashing and coding strings of both widths and every short length. */
public class StringLoops {
    static final int CASES = 10_000;
    static final String[] RARE = {"c", "\0", "\u0080", "\u00ff", "\u0100", "\u6162", "\u6100", "\ud83d\ude00"};
    static final Charset[] CHARSETS = {US_ASCII, ISO_8859_1, UTF_8, UTF_16LE};

    /** Mostly two letters, so that searches have many near misses. */
    static String text(Random random) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(random.nextInt(6) == 0 ? 200 : 36); i > 0; i--) {
            text.append(random.nextInt(4) == 0 ? 'b' : 'a');
        }
        for (int i = random.nextInt(3); i > 0; i--) {
            text.insert(random.nextInt(text.length() + 1), RARE[random.nextInt(RARE.length)]);
        }
        return text.toString();
    }

    static void compare(Random random, Tally tally) {
        String a = text(random);
        int at = random.nextInt(a.length() + 1);
        String b = switch (random.nextInt(3)) {
            case 0 -> a.substring(0, at);
            case 1 -> new String(a.toCharArray());
            default -> new StringBuilder(a).replace(at, at + 1, RARE[random.nextInt(RARE.length)]).toString();
        };
        tally.add(a.equals(b));
        tally.add(a.compareTo(b));
        tally.add(b.compareTo(a));
        tally.add(a.hashCode());
    }

    static void search(Random random, Tally tally) {
        String text = text(random), other = random.nextBoolean() ? text : text(random);
        int from = random.nextInt(text.length() + 4) - 2, start = random.nextInt(other.length() + 1);
        String wanted = other.substring(start, Math.min(other.length(), start + random.nextInt(22)));
        tally.add(text.indexOf(wanted));
        tally.add(text.indexOf(wanted, from));
        tally.add(text.indexOf(RARE[random.nextInt(RARE.length)].codePointAt(0), from));
        tally.add(text.indexOf('b', from));
        tally.add(text.indexOf(-from));

        StringBuilder shortened = new StringBuilder(text);
        shortened.setLength(text.length() / 2);
        tally.add(shortened.indexOf(wanted, from));
    }

    static void convert(Random random, Tally tally) {
        String text = text(random);
        char[] chars = new char[text.length() + 8];
        int from = random.nextInt(text.length() / 2 + 1), count = random.nextInt(text.length() + 2);
        text.getChars(from, count, chars, random.nextInt(10));
        tally.add(chars);
        tally.add(new String(chars, from, count).toCharArray());
        tally.add(new StringBuilder(text(random)).append(text).substring(from, count).toCharArray());
    }

    static void code(Random random, Tally tally) {
        String text = text(random);
        Charset charset = CHARSETS[random.nextInt(CHARSETS.length)];
        byte[] bytes = text.getBytes(charset);
        tally.add(bytes);
        int from = random.nextInt(bytes.length / 4 + 1);
        tally.add(new String(bytes, from, random.nextInt(bytes.length - from + 1), UTF_8).toCharArray());
        tally.add(charset.decode(ByteBuffer.wrap(bytes).position(from)).toString().toCharArray());

        ByteBuffer out = ByteBuffer.allocate(random.nextInt(2 * text.length() + 1));
        tally.add(charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()), out, true).isError());
        tally.add(out.array());
    }

    static void repetitive(Random random, Tally tally) {
        String half = "a".repeat(1000);
        tally.add(("a".repeat(6000) + "b" + half).indexOf(half + "b" + half, random.nextInt(9)));
    }

    public static void main(String[] args) {
        repeat("compare", CASES, StringLoops::compare);
        repeat("search", CASES, StringLoops::search);
        repeat("convert", CASES, StringLoops::convert);
        repeat("code", CASES, StringLoops::code);
        repeat("repetitive", 1, StringLoops::repetitive);
    }
}
