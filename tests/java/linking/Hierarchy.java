// modes: every
// tags: sanitize slice
import static support.Show.*;

import support.World;

/** Classes that cannot be derived from their supertypes (JVMS 5.3.5). */
public class Hierarchy {
    public static void main(String[] args) {
        World world = new World("""
                public interface Face
                public class Plain
                    public final fixed()String
                    private final own()String
                    public static final shared()String
                public final class Final
                class p/Hidden
                interface p/Secret
                public class p/Local
                    final near()String
                public class p/Sealed permits p/Permitted q/Abroad q/Private
                public interface p/SealedFace permits p/Permitted

                public class NoSuperclass extends gone/Away
                public class NoInterface implements gone/Away
                public class ChildOfBroken extends NoSuperclass
                public class ExtendsInterface extends Face
                public class ImplementsClass implements Plain
                public interface FaceOfClass implements Plain
                public class ExtendsFinal extends Final
                public class OverridesFinal extends Plain
                    public fixed()String
                public class OverridesGetClass
                    public getClass()Ljava/lang/Class; { aconst_null, areturn }
                public class ReusesFinalNames extends Plain
                    public own()String
                    public static shared()String
                public class ReusesUnseenFinal extends p/Local
                    near()String
                public class ExtendsHidden extends p/Hidden
                public class ImplementsHidden implements p/Secret
                public class ExtendsUnexported extends jdk/internal/loader/Resource
                public class ImplementsUnexported implements sun/nio/ch/Interruptible
                public class Itself extends Itself
                public class Egg extends Hen
                public class Hen extends Egg
                public interface Loop implements Pool
                public interface Pool implements Loop
                public class p/Permitted extends p/Sealed implements p/SealedFace
                public class p/Intruder extends p/Sealed
                public class p/FaceIntruder implements p/SealedFace
                public class q/Abroad extends p/Sealed
                class q/Private extends p/Sealed
                public class SealedInJdk implements java/lang/constant/ConstantDesc
                public class Future version 62
                """);
        for (String name : new String[] {"NoSuperclass", "NoInterface", "ChildOfBroken",
                 "ExtendsInterface", "ImplementsClass", "FaceOfClass", "ExtendsFinal",
                 "OverridesFinal", "OverridesGetClass", "ReusesFinalNames", "ReusesUnseenFinal",
                 "ExtendsHidden", "ImplementsHidden", "ExtendsUnexported", "ImplementsUnexported",
                 "Itself", "Egg", "Hen", "Loop", "p.Permitted", "p.Intruder", "p.FaceIntruder",
                 "q.Abroad", "q.Private", "SealedInJdk", "Future"}) {
            show(name, () -> Class.forName(name, true, world));
        }
        show("permitted by name, from another loader", () -> new World("other", world,
                "public class p/Permitted extends p/Sealed").loadClass("p.Permitted"));
        world.link("from code", "make ExtendsFinal");
        world.add("public class gone/Away");
        show("a failed definition may be tried again", () -> world.loadClass("ChildOfBroken"));
    }
}
