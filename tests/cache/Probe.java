import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.util.Set;
import java.util.TreeMap;

/** Says whether its process runs from a cache file, and then what its argument asks for. */
public class Probe {
    public static void main(String[] args) throws IOException {
        int copies = 0;
        boolean isCached = false;
        boolean isWritable = false;
        try (BufferedReader maps = new BufferedReader(new FileReader("/proc/self/maps"))) {
            for (String line; (line = maps.readLine()) != null;) {
                if (line.startsWith("2000")) { // The method area.
                    isCached |= line.endsWith(".boot");
                    isWritable |= line.contains(" rw");
                    copies += line.contains(" r--s ") ? 1 : 0;
                }
            }
        }
        System.out.println(isWritable ? "writable" : isCached ? "cached" : "booted");
        switch (args.length == 0 ? "" : args[0]) {
            case "copies" -> System.out.println(copies);
            case "order" -> System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9));
            case "properties" -> System.out.println(new TreeMap<>(System.getProperties()));
            case "wait" -> {
                System.in.read();
                System.out.println(String.format("%,d %s", 1234567, java.time.LocalDate.of(2000, 1, 2)));
            }
            default -> { }
        }
    }
}
