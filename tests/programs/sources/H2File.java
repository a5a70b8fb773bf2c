import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Adds rows to an H2 database on a file. With an argument, it then keeps the database open. */
public class H2File {
    public static void main(String[] args) throws InterruptedException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:./database");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE IF NOT EXISTS t(n INT)");
            statement.execute("INSERT INTO t SELECT X FROM SYSTEM_RANGE(1, 1000)");
            statement.execute("CHECKPOINT SYNC");
            ResultSet row = statement.executeQuery("SELECT COUNT(*), SUM(n) FROM t");
            row.next();
            System.out.println(row.getInt(1) + " rows that sum to " + row.getLong(2));
            if (args.length > 0) {
                System.out.println("holding");
                Thread.sleep(Long.MAX_VALUE);
            }
        } catch (SQLException e) {
            System.out.println("refused with error " + e.getErrorCode() + ", " + e.getCause().getClass());
        }
    }
}
