import support.World;

/**
 * Which method a virtual call selects (JVMS 5.4.5, 5.4.6), for every combination of access levels
 * down a chain of three classes, with every way of spreading them over two packages.
 */
public class Overriding {
    static final String[] LEVELS = {"public", "protected", "", "private", "public static", null};

    public static void main(String[] args) {
        for (String packages : new String[] {"ppp", "ppq", "pqp", "pqq"}) {
            for (int top = 0; top < 3; top++) {
                for (String middle : LEVELS) {
                    for (String bottom : LEVELS) {
                        check(packages, LEVELS[top], middle, bottom);
                    }
                }
            }
        }

        new World(declare("p/A", "Object", "") + declare("p/B", "p/A", "public")
                + declare("p/C", "p/B", "") + declare("q/D", "p/C", "public")).run(
                "opened and closed again", "make q/D, invokestatic p/C.call(Lp/C;)String, areturn");

        World first = new World(declare("p/A", "Object", ""));
        new World("second", first, declare("p/B", "p/A", "public")).run(
                "the same package name in another loader",
                "make p/B, invokestatic p/A.call(Lp/A;)String, areturn");
    }

    static String declare(String name, String superclass, String level) {
        return "public class " + name + " extends " + superclass + "\n"
                + (level == null ? "" : level + " m()String\n")
                + "public static call(L#;)String { aload 0, invokevirtual #.m()String, areturn }\n"
                        .replace("#", name);
    }

    static void check(String packages, String top, String middle, String bottom) {
        String a = "p/A", b = packages.charAt(1) + "/B", c = packages.charAt(2) + "/C";
        World world = new World(declare(a, "Object", top) + declare(b, a, middle) + declare(c, b, bottom));
        for (String through : new String[] {a, b}) {
            world.run(packages + " [" + top + "|" + middle + "|" + bottom + "] through " + through,
                    "make " + c + ", invokestatic #.call(L#;)String, areturn".replace("#", through));
        }
    }
}
