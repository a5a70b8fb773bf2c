// releases: 17 21
// options: -Djava.security.manager=allow
// modes: every
import static support.Show.*;

import java.io.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.*;
import java.util.PropertyPermission;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Access control by stack inspection, between this class and an untrusted copy of Plugin. */
public class Privileges {
    public static class Plugin implements Callable<Object>, java.util.function.Function<Callable<?>, Object> {
        public Object call() {
            return AccessController.doPrivileged((PrivilegedAction<?>) () -> System.getProperty("secret"));
        }

        public Object apply(Callable<?> callee) {
            try {
                return callee.call();
            } catch (Exception e) {
                return e;
            }
        }
    }

    static class Manager extends SecurityManager {
        Class<?>[] context() {
            return getClassContext();
        }
    }

    static String secret() {
        return System.getProperty("secret");
    }

    static Object inThread() throws Exception {
        FutureTask<Object> task = new FutureTask<>(Privileges::secret);
        new Thread(task).start();
        return task.get();
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("secret", "42");
        ProtectionDomain trusted = Privileges.class.getProtectionDomain();
        ClassLoader loader = new URLClassLoader(new URL[] {trusted.getCodeSource().getLocation()}, null);
        Object object = loader.loadClass("Privileges$Plugin").getConstructor().newInstance();
        var plugin = (java.util.function.Function<Callable<?>, Object>) object;
        ClassLoader platform = ClassLoader.getPlatformClassLoader();
        Policy.setPolicy(new Policy() {
            @Override
            public boolean implies(ProtectionDomain domain, Permission permission) {
                return domain.getClassLoader() != loader && domain.getClassLoader() != platform;
            }
        });
        Manager manager = new Manager();
        System.setSecurityManager(manager);

        PrivilegedAction<String> read = Privileges::secret;
        AccessControlContext restricted = (AccessControlContext) plugin.apply(AccessController::getContext);
        show("trusted", Privileges::secret);
        print("through the plugin", plugin.apply(Privileges::secret));
        print("privileged", plugin.apply(() -> AccessController.doPrivileged(read)));
        print("limited", plugin.apply(() -> AccessController.doPrivileged(read, null, new PropertyPermission("a", "read"))));
        show("with a context", () -> AccessController.doPrivileged(read, restricted));
        show("privileged plugin", ((Callable<?>) object)::call);
        show("thread", Privileges::inThread);
        print("inherited", plugin.apply(Privileges::inThread));
        print("reflected", plugin.apply(() -> Privileges.class.getDeclaredMethod("secret").invoke(null)));
        print("package", plugin.apply(() -> Class.forName("sun.misc.Unsafe")));
        show("own hidden package", () -> java.net.http.HttpClient.newBuilder().getClass());
        print("class context", Manager.class.getDeclaredMethod("context").invoke(manager));

        // Deserialisation resolves classes in the nearest loader on the stack.
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(Manager[].class);
        print("nearest loader", new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
