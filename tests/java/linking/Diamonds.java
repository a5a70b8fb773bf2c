import static support.Show.*;

import support.World;

/** Interfaces with far more paths between them than there are interfaces. */
public class Diamonds {
    /** Each of the two at a level extends both of the level below. */
    static String lattice(int levels, String bottom) {
        StringBuilder text = new StringBuilder(bottom);
        for (int level = 1; level <= levels; level++) {
            for (String side : new String[] {"L", "R"}) {
                text.append("public interface %s%d implements L%d R%3$d\n".formatted(side, level, level - 1));
            }
        }
        return text.toString();
    }

    public static void main(String[] args) {
        // java follows every path, so it gets a lattice that it can finish.
        int levels = System.getProperty("java.vm.vendor").equals("Atoll") ? 60 : 8;
        String top = "public class Top implements L%d R%1$d\n".formatted(levels);

        new World(lattice(levels, "public interface L0\npublic who()String\npublic interface R0\npublic who()String\n") + top)
                .run("a conflict", "make Top, invokevirtual Top.who()String, areturn");
        new World(lattice(levels, """
                public interface L0
                    public who()String
                    public static final made:Object
                    static <clinit>()V { make Top, putstatic L0.made:Object, return }
                public interface R0
                """) + top)
                .run("an initialiser that needs its implementer", "getstatic L0.made:Object, checkcast Top, invokevirtual Top.who()String, areturn");
    }
}
