// modes: comp
import support.World;

/** invokespecial looks up from the caller's direct superclass, whichever class it names. */
public class InvokeSpecial {
    public static void main(String[] args) {
        World world = new World("""
                public interface Top
                    public m()String
                    public abstract missing()String
                public interface Face implements Top
                public abstract class A
                    public m()String
                    public becomesAbstract()String
                    public becomesStatic()String
                    public static utility()String
                public abstract class B extends A
                    public m()String
                    public abstract becomesAbstract()String
                    public static becomesStatic()String
                """);
        String[] targets = {"A.m()String", "B.m()String", "#.m()String", "Face.m()String interface",
            "Face.missing()String interface", "A.becomesAbstract()String", "A.becomesStatic()String",
            "A.utility()String", "A.gone()String"};
        for (int i = 0; i < targets.length; i++) {
            String name = "C" + i;
            world.add("""
                    public class # extends B implements Face
                        public m()String
                        public call()String { aload 0, invokespecial %s, areturn }
                    public class #Heir extends #
                        public m()String
                    """.formatted(targets[i]).replace("#", name));
            world.link(targets[i], "make #Heir, invokevirtual #.call()String, areturn".replace("#", name));
        }

        // The verifier lets any object pass for an instance of the calling interface.
        world.add("""
                public interface Caller implements Top
                    public static call(LCaller;)String { aload 0, invokespecial Top.m()String interface, areturn }
                public class Member implements Caller
                public class Stranger implements Top
                """);
        for (String receiver : new String[] {"make Member", "make Stranger", "aconst_null"}) {
            world.link(receiver, receiver + ", invokestatic Caller.call(LCaller;)String interface, areturn");
        }
    }
}
