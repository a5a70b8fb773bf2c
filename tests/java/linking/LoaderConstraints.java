// modes: every
import static support.Show.*;

import support.World;

/** Two loaders must agree on a class that their code passes between them (JVMS 5.3.4). */
public class LoaderConstraints {
    static final String SHARED = "public class Shared\n";
    static final String LIBRARY = SHARED + """
            public class Lib
                public static field:LShared;
                public static give()LShared; { aconst_null, areturn }
                public static takeMany([[LShared;)V { return }
                public use(LShared;)V { return }
            public interface Api
                public abstract use(LShared;)V
            public abstract class Partial implements Api
            """;
    static final String HEIRS = """
            public class Overrider extends Lib
                public use(LShared;)V { return }
            public class Completer extends Partial
                public use(LShared;)V { return }
            public class Implementer implements Api
                public use(LShared;)V { return }
            """;
    static final String[] USES = {
        "invokestatic Lib.give()LShared;",
        "aconst_null, invokestatic Lib.takeMany([[LShared;)V",
        "getstatic Lib.field:LShared;",
        "aconst_null, aconst_null, invokeinterface Api.use(LShared;)V",
        "make Overrider",
        "make Implementer",
        "make Completer",
    };

    public static void main(String[] args) throws Exception {
        for (String use : USES) {
            System.out.println(use);
            World library = new World("library", LoaderConstraints.class.getClassLoader(), LIBRARY);
            World client = new World("client", library, SHARED + HEIRS);
            Class.forName("Shared", false, library);
            Class.forName("Shared", false, client);
            client.link("  both have loaded their own", use);
            if (use.contains("invokeinterface")) {
                continue;
            }

            World early = new World("library", LoaderConstraints.class.getClassLoader(), LIBRARY);
            World late = new World("client", early, SHARED + HEIRS);
            late.link("  neither has loaded it", use);
            show("  the first to load it", () -> Class.forName("Shared", false, early));
            show("  the second", () -> Class.forName("Shared", false, late));

            World agreeing = new World("client", library, HEIRS);
            agreeing.link("  the client delegates", use + ", make Shared");
        }

        ClassLoader app = LoaderConstraints.class.getClassLoader();
        World one = new World("one", app, LIBRARY), other = new World("other", app, SHARED);
        World middle = new World("middle", one, SHARED + """
                public class Relay
                    public static give()LShared; { invokestatic Lib.give()LShared;, areturn }""");
        other.borrow("Relay", middle).link("through a third loader", "invokestatic Relay.give()LShared;");
        Class.forName("Shared", false, one);
        show("constraints are transitive", () -> Class.forName("Shared", false, other));
    }
}
