import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Does a little of what most programs do; see rehearsal.h. It must compile to one class file. */
public class Rehearsal {
    public static void main(String[] args) throws InterruptedException {
        System.out.println("text");
        if (args.length == 0) {
            return;
        }
        System.err.println("a " + args.length + " " + System.getProperty("user.dir") + System.getenv("HOME"));
        Thread.sleep(Long.parseLong("1"));

        List<String> words = new ArrayList<>(List.of("b a".split(" ")));
        Map<String, Integer> lengths = new HashMap<>();
        words.forEach(word -> lengths.put(word, word.length()));
        String joined = words.stream().filter(lengths::containsKey).map(String::toUpperCase).sorted()
                .collect(Collectors.joining(", "));
        Thread thread = new Thread(() -> System.out.println(String.format("%s%n", joined)));
        thread.start();
        thread.join();
    }
}
