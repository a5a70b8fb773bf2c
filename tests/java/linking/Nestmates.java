import static support.Show.*;

import support.World;

/** Private access within a nest, and classes whose claim to be in one does not hold. */
public class Nestmates {
    static final String USE = """
            public static use()String {
                getstatic p/Host.secret:I, print I
                make p/Host, invokevirtual p/Host.hidden()String, areturn }
            """;

    public static void main(String[] args) throws Exception {
        World world = new World("""
                public class p/Host nestmembers p/Member p/Api p/Peer q/Abroad p/Old p/Absent
                    private static secret:I = 7
                    private hidden()String
                public class p/Heir extends p/Host implements p/Api
                    public hidden()String
                    public inner()String
                public interface p/Api nesthost p/Host
                    private inner()String
                public class p/Peer nesthost p/Host
                    public static use()String {
                        make p/Heir, invokevirtual p/Host.hidden()String, print Object
                        make p/Heir, invokeinterface p/Api.inner()String, areturn }
                """);
        String[] claimants = {"p/Member nesthost p/Host", "p/Unlisted nesthost p/Host",
            "q/Abroad nesthost p/Host", "p/Orphan nesthost p/Gone", "p/Old nesthost p/Host version 54",
            "p/Nested nesthost p/Member"};
        for (String claimant : claimants) {
            world.add("public class " + claimant + "\n" + USE);
        }
        for (String claimant : claimants) {
            String name = claimant.split(" ")[0].replace('/', '.');
            world.showCall(name, name + ".use");
            Class<?> type = world.loadClass(name);
            print("  host", type.getNestHost(), type.isNestmateOf(world.loadClass("p.Host")));
        }
        world.showCall("private methods are not overridden", "p.Peer.use");
        print("valid members", (Object) world.loadClass("p.Host").getNestMembers());

        new World("other", world, "public class p/Member nesthost p/Host\n" + USE)
                .showCall("a listed name in another loader", "p.Member.use");
    }
}
