/**
 * Starts slowly, for reasons that its class timings reveal. Settings takes 50 ms of its own to
 * initialise and touches Database, which takes 100 ms. Cache takes another 20 ms.
 */
public class SlowStart {
    static class Settings {
        static final String DATABASE;

        static {
            work(50);
            DATABASE = Database.URL;
        }
    }

    static class Database {
        static final String URL;

        static {
            work(100);
            URL = "db://example";
        }
    }

    static class Cache {
        static {
            work(20);
        }
    }

    static void work(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) {
        System.out.println(Settings.DATABASE);
        new Cache();
        System.out.println("ready");
    }
}
