// status: 143
/** SIGTERM runs the shutdown hooks and exit handlers though the only thread is in native code. */
public class Terminated {
    public static void main(String[] args) throws Exception {
        Farewell.load();
        Farewell.awaitTermination();
    }
}
