// modes: every
import support.World;

/** Selection among default methods, and every way for it to fail (JVMS 5.4.6). */
public class DefaultMethods {
    static final String INTERFACES = """
            public interface Abstract
                public abstract m()String
            public interface Default implements Abstract
                public m()String
            public interface Refined implements Default
                public m()String
            public interface Inherits implements Default
            public interface Reabstracted implements Default
                public abstract m()String
            public interface Rival
                public m()String
            public interface AlsoAbstract
                public abstract m()String
            public interface Static
                public static m()String
            public interface Private
                private m()String
            public class WithMethod
                public m()String
            public abstract class WithAbstract
                public abstract m()String
            public class WithDefault implements Default
            """;

    static final String[] CLASSES = {
        "implements Default",
        "implements Default Refined",
        "implements Refined Default",
        "implements Inherits Refined",
        "implements Default AlsoAbstract",
        "implements Default Static Private",
        "implements Default Rival",
        "implements Reabstracted",
        "implements Reabstracted Default",
        "implements Reabstracted Rival",
        "implements Abstract AlsoAbstract",
        "implements Default Rival\npublic m()String",
        "extends WithMethod implements Default",
        "extends WithMethod implements Abstract",
        "extends WithAbstract implements Default",
        "extends WithDefault implements Refined",
        "extends WithDefault implements Rival",
        "extends WithDefault implements Abstract",
        "implements Default\nprivate m()String",
        "implements Default\npublic static m()String",
        "implements Default\nprotected m()String",
        "implements Default\nm()String",
    };

    public static void main(String[] args) {
        for (String declaration : CLASSES) {
            World world = new World(INTERFACES + "public class C " + declaration + """

                    public class D extends C
                        public viaSuper()String { aload 0, invokespecial C.m()String, areturn }""");
            System.out.println("class C " + declaration.replace("\n", ": "));
            world.link("  interface", "make C, invokeinterface Abstract.m()String, areturn");
            world.link("  virtual", "make C, invokevirtual C.m()String, areturn");
            world.link("  super", "make D, invokevirtual D.viaSuper()String, areturn");
        }

        World world = new World(INTERFACES + "public class C implements Inherits\npublic toString()String");
        world.link("through a subinterface", "make C, invokeinterface Inherits.m()String, areturn");
        world.link("public method of Object", "make C, invokeinterface Inherits.toString()String, areturn");
        world.link("final method of Object",
                "make C, invokeinterface Inherits.getClass()Ljava/lang/Class;, areturn");
        world.link("protected method of Object", "make C, invokeinterface Inherits.clone()Object");
        world.link("has the method but not the interface", "make WithDefault, invokeinterface Inherits.m()String");
    }
}
