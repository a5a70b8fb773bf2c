// modes: every comp
// tags: sanitize
import support.World;

/** Code compiled against one version of a library, run against another (JVMS 5.4.3). */
public class MissingMembers {
    public static void main(String[] args) {
        World world = new World("""
                public interface Api
                    public static final LIMIT:I = 7
                    public abstract call()String
                    public static helper()String
                public class Base
                    public static shared:I = 1
                    public static inherited()String
                    public <init>()V { aload 0, invokespecial Object.<init>()V, return }
                    public <init>(I)V { aload 0, invokespecial Object.<init>()V, return }
                public class Lib extends Base implements Api
                    public count:I
                    public static total:J
                    public static size()J { lconst_1, lreturn }
                    public static utility()String
                    public call()String
                    public static native unbound(I[String)V
                public abstract class Partial
                public class Empty implements Api
                public class Stranger
                """);
        String[][] cases = {
            {"return type changed", "invokestatic Lib.size()I"},
            {"parameter changed", "make Lib, aconst_null, lconst_0, invokevirtual Lib.call([[StringJ)String"},
            {"constructor removed", "new Lib, ldc \"x\", invokespecial Lib.<init>(String)V"},
            {"constructors are not inherited", "new Lib, iconst_0, invokespecial Lib.<init>(I)V"},
            {"interface method removed", "make Lib, invokeinterface Api.gone()V"},
            {"method of an array", "iconst_0, newarray T_INT, invokevirtual [I.size()I"},
            {"method moved up", "invokestatic Lib.inherited()String, areturn"},
            {"static methods of interfaces are not inherited", "invokestatic Lib.helper()String"},
            {"field removed", "getstatic Lib.gone:I"},
            {"field's type changed", "make Lib, getfield Lib.count:J"},
            {"field moved up", "getstatic Lib.shared:I, print I, getstatic Lib.LIMIT:I, print I"},
            {"class removed, new", "make gone/Away"},
            {"class removed, call", "invokestatic gone/Away.f()V"},
            {"class removed, ldc", "ldc gone/Away.class"},
            {"class removed, array", "iconst_0, anewarray [Lgone/Away;"},
            {"class removed, cast", "ldc \"x\", checkcast gone/Away"},
            {"class removed, instanceof", "ldc \"x\", instanceof gone/Away"},
            {"null needs no class", "aconst_null, checkcast gone/Away, instanceof gone/Away, print I"},

            {"field became static", "make Lib, getfield Lib.total:J"},
            {"field became static, store", "make Lib, lconst_0, putfield Lib.total:J"},
            {"field is no longer static", "getstatic Lib.count:I"},
            {"field is no longer static, store", "iconst_0, putstatic Lib.count:I"},
            {"method became static", "make Lib, invokevirtual Lib.utility()String"},
            {"method is no longer static", "invokestatic Lib.call()String"},
            {"interface method became static", "make Lib, invokeinterface Api.helper()String"},
            {"interface method is no longer static", "invokestatic Api.call()String interface"},
            {"class became an interface", "make Lib, invokevirtual Api.call()String"},
            {"class became an interface, static", "invokestatic Api.helper()String"},
            {"interface became a class", "make Lib, invokeinterface Lib.call()String"},
            {"interface became a class, static", "invokestatic Lib.utility()String interface"},
            {"interface no longer implemented", "make Stranger, invokeinterface Api.call()String"},
            {"method no longer implemented", "make Empty, invokeinterface Api.call()String"},
            {"method no longer implemented, virtual", "make Empty, invokevirtual Empty.call()String"},
            {"class became abstract", "make Partial"},
            {"new of an interface", "new Api"},
            {"native without a library", "iconst_0, aconst_null, invokestatic Lib.unbound(I[String)V"},

            {"linking comes before the null check", "aconst_null, getfield Lib.gone:I"},
            {"and for a call", "aconst_null, invokevirtual Lib.gone()V"},
            {"and before the size check", "iconst_m1, anewarray gone/Away"},
            {"one constant, two uses", "getstatic Lib.total:J, say linked, make Lib, getfield Lib.total:J"},
            {"one method, two uses",
                "invokestatic Lib.utility()String, print Object, make Lib, invokevirtual Lib.utility()String"},
        };
        for (String[] c : cases) {
            world.link(c[0], c[1]);
        }
    }
}
