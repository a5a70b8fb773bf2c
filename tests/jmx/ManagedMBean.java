import java.io.IOException;

public interface ManagedMBean {
    int getLevel();

    /** Also sends a notification. */
    void setLevel(int level);

    void listen(int port) throws IOException;

    /** Lets main return. */
    void finish();
}
