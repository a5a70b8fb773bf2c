// modes: every verify
// tags: sanitize
import static support.Show.*;

import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import support.Await;
import support.World;

/** invokedynamic, dynamic constants and handle constants, with bootstrap methods of our own. */
public class Dynamic {
    static final String LOOKUP = "Ljava/lang/invoke/MethodHandles$Lookup;";
    static final String SITE = "Dynamic.site(" + LOOKUP
            + "StringLjava/lang/invoke/MethodType;[Object)Object";
    static final String CONSTANT = "Dynamic.constant(" + LOOKUP + "StringLjava/lang/Class;[Object)Object";
    static final CyclicBarrier RACERS = new CyclicBarrier(4);
    static MutableCallSite mutable;

    static CallSite returning(Object value, MethodType type) {
        return new ConstantCallSite(MethodHandles.dropArguments(
                MethodHandles.constant(type.returnType(), value), 0, type.parameterList()));
    }

    public static Object site(Lookup lookup, String name, MethodType type, Object... extras) throws Exception {
        if (name.equals("race")) {
            return returning(constant(lookup, name, Object.class), type);
        }
        print("  bootstrap", lookup.lookupClass(), name, type, extras);
        return switch (name) {
            case "target" -> new ConstantCallSite(((MethodHandle) extras[0]).asType(type));
            case "mutable" -> mutable = new MutableCallSite(returning("first", type).getTarget());
            case "wrongType" -> returning(1, MethodType.methodType(int.class));
            default -> outcome(name, extras);
        };
    }

    public static Object constant(Lookup lookup, String name, Class<?> type, Object... extras) throws Exception {
        if (name.equals("race")) {
            RACERS.await();
            return new Object();
        }
        print("  bootstrap", name, type, extras);
        return outcome(name, extras);
    }

    static Object outcome(String name, Object[] extras) throws Exception {
        return switch (name) {
            case "exception" -> throw new Exception("from the bootstrap");
            case "linkage" -> throw new LinkageError("from the bootstrap");
            case "wordless" -> throw new LinkageError();
            case "nothing" -> null;
            default -> extras[0];
        };
    }

    public static void main(String[] args) throws Exception {
        World world = new World("public class Lib\npublic static f()String\npublic x:I\nprivate static own()String");
        String subtract = " H_INVOKESTATIC=java/lang/Math.subtractExact(JJ)J";
        world.link("static arguments of each kind", "ldc 50L, iconst_2, invokedynamic target(JI)D " + SITE
                + subtract + " 1 2L 3f 4d \"five\" Lib.class (I[J)V, print D");
        String twice = "lconst_1, lconst_0, invokedynamic target(JJ)V " + SITE + subtract;
        world.link("each instruction links for itself", twice + ", " + twice);
        for (String name : new String[] {"exception", "linkage", "nothing", "wrongType", "notASite"}) {
            world.link("site " + name, "invokedynamic " + name + "()V " + SITE + " \"text\"");
        }
        world.link("no bootstrap method", "invokedynamic f()V Dynamic.gone()V");
        world.link("class missing from the type", "invokedynamic f()LGone; " + SITE);

        String member = world.snippet("invokedynamic mutable()Object " + SITE + ", areturn");
        world.showCall("mutable", member);
        mutable.setTarget(MethodHandles.constant(Object.class, "second"));
        world.showCall("retargeted", member);

        String[][] constants = {{"I", "7"}, {"J", "8000000000L"}, {"F", "1.5f"}, {"D", "2"}, {"Object", "\"s\""}};
        for (String[] c : constants) {
            String load = "condy value:" + c[0] + " " + CONSTANT + " " + c[1] + ", print " + c[0];
            world.run("a constant resolves once", load + ", " + load);
        }
        for (String name : new String[] {"exception", "linkage", "wordless", "nothing", "wrongType"}) {
            world.link("constant " + name, "condy " + name + ":String " + CONSTANT + " 1, areturn");
        }
        thrownBy("null for a primitive", () -> world.call(world.snippet("condy nothing:I " + CONSTANT)));
        world.link("from the class library", "condy DAYS:Ljava/util/concurrent/TimeUnit; "
                + "java/lang/invoke/ConstantBootstraps.enumConstant(" + LOOKUP
                + "StringLjava/lang/Class;)Ljava/lang/Enum;, areturn");

        for (String constant : new String[] {"(I[String)LLib;", "(LGone;)V", "H_INVOKESTATIC=Lib.f()String",
                 "H_GETFIELD=Lib.x:I", "H_PUTFIELD=Lib.x:I", "H_NEWINVOKESPECIAL=Lib.<init>()V",
                 "H_INVOKEVIRTUAL=Object.toString()String", "H_INVOKEINTERFACE=java/util/List.size()I",
                 "H_INVOKEVIRTUAL=java/lang/invoke/MethodHandle.invokeExact(I)J",
                 "H_INVOKESTATIC=Lib.gone()V", "H_GETSTATIC=Lib.gone:I", "H_GETSTATIC=Lib.x:I",
                 "H_INVOKESTATIC=Lib.own()String", "H_INVOKESTATIC=Lib.gone(LGone;)V", "H_GETSTATIC=Lib.gone:LGone;"}) {
            world.link(constant, "ldc #, ldc #, if_acmpeq same, say differs, same:, ldc #, areturn".replace("#", constant));
        }

        for (String code : new String[] {"invokedynamic race()Object " + SITE, "condy race:Object " + CONSTANT}) {
            String raced = world.snippet(code + ", areturn");
            Set<Object> seen = ConcurrentHashMap.newKeySet();
            Await.together(4, () -> seen.add(world.call(raced)));
            print("four threads bootstrap at once, and one result wins", seen.size());
        }
    }
}
