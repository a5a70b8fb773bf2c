// modes: every
import support.World;

/** Who may use a class or a member (JVMS 5.4.4): each kind of caller against each access level. */
public class Access {
    static final String[] LEVELS = {"public", "protected", "", "private"};

    static final String[] USES = {
        "getstatic p/Owner.s#:I",
        "invokestatic p/Owner.f#()String",
        "make @, getfield p/Owner.i#:I",
        "make @, invokevirtual p/Owner.m#()String",
    };

    public static void main(String[] args) {
        StringBuilder owner = new StringBuilder("public class p/Owner\n");
        for (String level : LEVELS) {
            owner.append("""
                    # static s#:I
                    # i#:I
                    # static f#()String
                    # m#()String
                    """.replace("#", level));
        }
        World home = new World(owner + "class p/Hidden\ninterface p/Secret\npublic static f()String");

        String[] callers = {"p/Neighbour", "q/Stranger", "q/Heir extends p/Owner"};
        for (String caller : callers) {
            check(home, caller);
        }
        check(new World("other", home, ""), "p/SameNameOtherLoader");

        home.link("class, new", "make p/Hidden");
        home.link("class, ldc", "ldc p/Hidden.class");
        home.link("class, array", "iconst_0, iconst_0, multianewarray [[Lp/Hidden; 2");
        home.link("class, instanceof", "ldc \"x\", instanceof p/Hidden");
        home.link("interface", "invokestatic p/Secret.f()String interface");
        home.link("class of the JDK", "ldc java/lang/AbstractStringBuilder.class");
        home.link("member of the JDK", "ldc \"x\", getfield String.value:[B");
        home.link("package that is not exported",
                "invokestatic jdk/internal/misc/Unsafe.getUnsafe()Ljdk/internal/misc/Unsafe;");
        home.link("array of a class that is not exported", "iconst_0, anewarray sun/nio/ch/Net");
        home.link("clone is public in arrays", "iconst_0, newarray T_INT, invokevirtual [I.clone()Object");

        home.add("""
                public class p/Heir extends p/Hidden
                public class p/Sibling extends p/Owner
                public class q/Cousin extends p/Owner
                    public static viaSibling()String { invokestatic p/Sibling.fprotected()String, areturn }
                    public static ofSibling()String {
                        make p/Sibling, invokevirtual p/Sibling.mprotected()String, areturn }
                public class p/Single
                    private <init>()V { aload 0, invokespecial Object.<init>()V, return }
                """);
        home.showCall("protected static, named through a sibling", "q.Cousin.viaSibling");
        home.showCall("protected method of a sibling", "q.Cousin.ofSibling");
        home.add("""
                public interface p/Copier
                    public static copy()Object { aconst_null, invokevirtual Object.clone()Object, areturn }
                """);
        home.showCall("protected method of Object, from an interface", "p.Copier.copy");
        home.link("public heir of a hidden class", "make p/Heir");
        home.link("private constructor", "make p/Single");
    }

    static void check(World world, String caller) {
        String name = caller.split(" ")[0];
        String receiver = caller.contains("extends") ? name : "p/Owner";
        StringBuilder text = new StringBuilder("public class " + caller);
        for (int use = 0; use < USES.length; use++) {
            for (String level : LEVELS) {
                text.append("\npublic static use" + use + level + "()String {")
                        .append(USES[use].replace("#", level).replace("@", receiver))
                        .append(", ldc \"allowed\", areturn }");
            }
        }
        world.add(text.toString());
        for (int use = 0; use < USES.length; use++) {
            for (String level : LEVELS) {
                String member = name.replace('/', '.') + ".use" + use + level;
                world.showCall(member, member);
            }
        }
    }
}
