// modes: comp
import static support.Show.print;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import support.World;

/**
 * Seeded hierarchies across two packages, in which every type may declare the method m with any
 * access. Each kind of call is made on each class, from both packages and from a subclass.
 * Some are of version 50, where overriding is not transitive. Classes with interfaces have no
 * private or package-private m: on some of those HotSpot 17 crashes, and on others it misses a
 * default method that the JVMS selects. Arguments: [COUNT [SEED]].
 */
public class RandomHierarchies {
    static final int INTERFACES = 4;
    static final int CLASSES = 4;
    static final String[] IN_INTERFACE = {null, null, "public", "public", "public abstract", "private",
        "public static"};
    static final String[] IN_CLASS = {null, null, null, null, "public", "public", "", "", "protected",
        "private", "public abstract", "abstract", "public static"};
    static final String[] IN_IMPLEMENTER = {null, null, null, null, "public", "protected",
        "public abstract", "public static"};

    final Random random;
    final StringBuilder text = new StringBuilder();
    final List<String> interfaces = new ArrayList<>();
    final List<String> classes = new ArrayList<>();

    RandomHierarchies(Random random) {
        this.random = random;
        boolean hasInterfaces = random.nextBoolean();
        for (int i = 0; hasInterfaces && i < INTERFACES; i++) {
            declare("interface p/I" + i, IN_INTERFACE);
            interfaces.add("p/I" + i);
        }
        for (int i = 0; i < CLASSES; i++) {
            String name = (random.nextBoolean() ? "p/C" : "q/C") + i;
            String version = !hasInterfaces && random.nextInt(3) == 0 ? " version 50" : "";
            declare("class " + name + (i == 0 ? "" : " extends " + classes.get(i - 1)) + version,
                    hasInterfaces ? IN_IMPLEMENTER : IN_CLASS);
            for (int above = 0; above < i; above++) {
                text.append("public super%d()String { aload 0, invokespecial %s.m()String, areturn }\n"
                        .formatted(above, classes.get(above)));
            }
            classes.add(name);
        }
    }

    void declare(String head, String[] choices) {
        List<String> parents = interfaces.stream().filter(name -> random.nextInt(3) == 0).toList();
        text.append("public ").append(head)
                .append(parents.isEmpty() ? "" : " implements " + String.join(" ", parents)).append('\n');
        String access = choices[random.nextInt(choices.length)];
        if (access != null) {
            text.append(access).append(" m()String\n");
        }
    }

    List<String> calls() {
        List<String> calls = new ArrayList<>();
        for (int i = 0; i < CLASSES; i++) {
            String receiver = classes.get(i), make = "make " + receiver + ", ";
            interfaces.forEach(face -> calls.add(make + "invokeinterface " + face + ".m()String"));
            for (int above = 0; above <= i; above++) {
                calls.add(make + "invokevirtual " + classes.get(above) + ".m()String");
                if (above < i) {
                    calls.add(make + "invokevirtual " + receiver + ".super" + above + "()String");
                }
            }
        }
        return calls;
    }

    void run() {
        System.out.print(text);
        List<String> calls = calls();
        List<String> callers = List.of("p", "q");
        for (String caller : callers) {
            text.append("public class ").append(caller).append("/Caller\n");
            for (int i = 0; i < calls.size(); i++) {
                text.append("public static call" + i + "()String { " + calls.get(i) + ", areturn }\n");
            }
        }
        World world = new World(text.toString());
        for (int i = 0; i < calls.size(); i++) {
            List<Object> outcomes = new ArrayList<>();
            for (String caller : callers) {
                try {
                    outcomes.add(world.call(caller + ".Caller.call" + i));
                } catch (Throwable thrown) {
                    outcomes.add(thrown.getClass().getSimpleName());
                }
            }
            print("  " + calls.get(i), outcomes);
        }
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 200;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        for (int i = 0; i < count; i++) {
            new RandomHierarchies(random).run();
        }
    }
}
