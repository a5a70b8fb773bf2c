import java.util.stream.Collectors;

/** Says which modules there are, and uses a resource and, if it is there, a native of the platform loader's. */
public class Modules {
    public static void main(String[] args) throws Exception {
        System.out.println(ModuleLayer.boot().modules().stream().map(Module::getName).sorted().collect(Collectors.joining(" ")));
        System.out.println(Character.getName('é') + " " + StrictMath.cbrt(27));
        if (ModuleLayer.boot().findModule("jdk.security.auth").isPresent()) {
            System.out.println(new com.sun.security.auth.module.UnixSystem().getUid());
        }
    }
}
