import java.util.List;
import java.util.stream.Collectors;

/** A hello with lambdas, string concatenation, streams and String.format. */
public class HelloStreams {
    public static void main(String[] args) {
        List<String> names = args.length > 0 ? List.of(args) : List.of("reef", "lagoon", "islet");
        String greetings = names.stream()
                .filter(name -> !name.isEmpty())
                .sorted()
                .map(name -> "hello " + name + " (" + name.length() + ")")
                .collect(Collectors.joining(", "));
        System.out.println(String.format("%d greetings: %s", names.size(), greetings));
    }
}
