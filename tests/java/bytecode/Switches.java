// modes: comp
import static support.Show.print;

import java.util.concurrent.TimeUnit;
import support.Edges;

/** tableswitch and lookupswitch at the ends of their ranges, and what javac builds on them. */
public class Switches {
    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 10;
                break;
            case 1: result += 100;
            default: result += 1000;
            case 2: result += 10000;
        }
        return result;
    }

    static int lowest(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case Integer.MIN_VALUE + 1 -> 2;
            case Integer.MIN_VALUE + 2 -> 3;
            default -> 0;
        };
    }

    static int highest(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 2, Integer.MAX_VALUE - 1 -> 1;
            case Integer.MAX_VALUE -> 2;
            default -> 0;
        };
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -65536, -7 -> 2;
            case 0 -> 3;
            case 33, 128, 65535 -> 4;
            case Integer.MAX_VALUE -> 5;
            default -> 0;
        };
    }

    static int onlyDefault(int key) {
        switch (key) {
            default: return key;
        }
    }

    public static void main(String[] args) {
        for (int key : Edges.INTS) {
            print("int", key, dense(key), lowest(key), highest(key), sparse(key), onlyDefault(key));
        }
        for (String key : new String[] {"Aa", "BB", "C#", "", "other"}) {
            print("equal hashes", key, switch (key) {
                case "Aa" -> 1;
                case "BB" -> 2;
                case "" -> 3;
                default -> 0;
            });
        }
        for (TimeUnit unit : TimeUnit.values()) {
            long base = 1L << 40;
            print("operands held across it", unit, base + switch (unit) {
                case SECONDS, DAYS -> base++;
                case HOURS -> -1;
                default -> --base;
            } + base);
        }
    }
}
