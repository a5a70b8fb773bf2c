/** Has a snapshot taken through CRaC's API, and then ends at once with the code in its argument. */
public class Chooser {
    public static void main(String[] args) throws Exception {
        System.out.println("booted");
        Class.forName("jdk.crac.Core").getMethod("checkpointRestore").invoke(null);
        System.out.println("going on");
        Runtime.getRuntime().halt(Integer.parseInt(args[0]));
    }
}
