import support.World;

/** Reflection's accessors are exempt from access control, and no other class may become one. */
public class AccessorSubclass {
    public static void main(String[] args) {
        for (String base : new String[] {"MagicAccessorImpl", "MethodAccessorImpl"}) {
            World world = new World("public class Impostor extends jdk/internal/reflect/" + base);
            world.link(base, "ldc Impostor.class, areturn");
        }
    }
}
