import support.World;

/** A method that very many of a class's interfaces declare. */
public class ManyInterfaces {
    /** Only the last has a body, which the others inherit through the class. */
    static String siblings(int count) {
        StringBuilder text = new StringBuilder();
        StringBuilder names = new StringBuilder();
        for (int i = 0; i < count; i++) {
            text.append("public interface I%d\npublic abstract who()String\n".formatted(i));
            names.append(" I").append(i);
        }
        return text + "public interface Last implements" + names + "\npublic who()String\n"
                + "public class Top implements" + names + " Last\n";
    }

    public static void main(String[] args) {
        // Linking cannot be interrupted, so it must not take the cube of this.
        World world = new World(siblings(5000));
        world.run("the first", "make Top, invokeinterface I0.who()String, areturn");
        world.run("a later one", "make Top, invokeinterface I4999.who()String, areturn");
    }
}
