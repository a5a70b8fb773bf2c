import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;

/**
 * Registers a resource of CRaC's for each argument, by reflection as org.crac does. Its name may tell it to fail. The
 * argument or question "checkpoint" asks for one, and any other question gives what has happened. With a
 * number, it listens on 8081 too once that port has hung up on it.
 */
public class Resources {
    private static final List<Object> KEPT = new ArrayList<>();
    private static final StringBuffer EVENTS = new StringBuffer();

    public static void main(String[] args) throws Exception {
        for (String word : args) {
            if (word.equals("checkpoint")) {
                checkpoint();
            } else if (Character.isDigit(word.charAt(0))) {
                new Thread(new FutureTask<>(() -> listenWhenTold(Integer.parseInt(word)))).start();
            } else {
                register(word);
            }
        }
        Desk.serve(question -> {
            if (question.equals("checkpoint")) {
                checkpoint();
            } else if (!question.isEmpty()) {
                EVENTS.append(question + " ");
            }
            return EVENTS.toString().trim();
        });
    }

    private static boolean listenWhenTold(int port) throws IOException {
        new Socket(Desk.LOOPBACK, port).getInputStream().read();
        return KEPT.add(new ServerSocket(8081, 1, Desk.LOOPBACK));
    }

    private static void checkpoint() throws ReflectiveOperationException {
        try {
            Class.forName("jdk.crac.Core").getMethod("checkpointRestore").invoke(null);
            EVENTS.append("returned ");
        } catch (InvocationTargetException failure) {
            Throwable cause = failure.getCause();
            EVENTS.append(cause.getClass().getSimpleName()
                    + Arrays.stream(cause.getSuppressed()).map(Throwable::getMessage).toList() + " ");
        }
    }

    private static void register(String name) throws ReflectiveOperationException {
        Class<?> type = Class.forName("jdk.crac.Resource");
        Object resource =
                Proxy.newProxyInstance(Resources.class.getClassLoader(), new Class<?>[] {type}, (self, method, all) -> {
                    boolean isBefore = method.getName().equals("beforeCheckpoint");
                    EVENTS.append((isBefore ? "-" : "+") + name + " ");
                    if (name.equals(isBefore ? "refuses" : "fails")) {
                        throw new IllegalStateException(name);
                    }
                    if (isBefore && name.equals("nests")) {
                        checkpoint();
                    }
                    return null;
                });
        KEPT.add(resource);
        Object context = Class.forName("jdk.crac.Core").getMethod("getGlobalContext").invoke(null);
        Class.forName("jdk.crac.Context").getMethod("register", type).invoke(context, resource);
    }
}
