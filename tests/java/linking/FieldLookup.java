import support.World;

/** A field is sought in its class, then in the interfaces, then in the superclass (JVMS 5.4.3.2). */
public class FieldLookup {
    public static void main(String[] args) {
        World world = new World("""
                public interface Deep
                    public static final x:String = "Deep"
                public interface First implements Deep
                public interface Second
                    public static final x:String = "Second"
                public class Base
                    public static x:String = "Base"
                public class Both extends Base implements First Second
                public class Reversed extends Base implements Second First
                public class OtherType extends Base
                    public static x:I = 1
                public class Blocks extends Base
                    private static x:String = "Blocks"
                """);
        for (String name : new String[] {"Both", "Reversed", "First", "OtherType", "Blocks"}) {
            world.link(name, "getstatic " + name + ".x:String, areturn");
        }
    }
}
