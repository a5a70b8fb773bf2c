import java.lang.reflect.Proxy;

/** Waits to be signalled. Has a shutdown hook, and a handler for each signal that it is given. */
public class Patient {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        // By reflection, since javac warns of these classes whatever it is told.
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handler = Class.forName("sun.misc.SignalHandler");
        for (String name : args) {
            Object printer = Proxy.newProxyInstance(null, new Class<?>[] {handler}, (self, method, given) -> {
                System.out.println("caught " + name);
                return null;
            });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), printer);
        }
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
