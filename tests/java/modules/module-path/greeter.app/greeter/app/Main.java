package greeter.app;

import greeter.api.Greeter;
import java.util.ServiceLoader;

public class Main {
    public static void main(String[] args) throws ReflectiveOperationException {
        System.out.println(Main.class.getModule() + " of " + System.getProperty("jdk.module.main"));
        System.out.println(new Throwable().getStackTrace()[0]);
        System.out.println("java.sql: " + ModuleLayer.boot().findModule("java.sql").isPresent());
        for (Greeter greeter : ServiceLoader.load(Greeter.class)) {
            System.out.println(greeter.greet(String.join(" ", args)));
        }
        try {
            System.out.println(Class.forName("greeter.internal.Words")
                    .getMethod("exclaim", String.class).invoke(null, "exported"));
        } catch (IllegalAccessException e) {
            System.out.println(e.getMessage());
        }
    }
}
