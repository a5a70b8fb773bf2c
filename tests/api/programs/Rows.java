import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;

/** Keeps rows in the database that its argument names. A number adds that row; the answer is their count and sum. */
public class Rows {
    public static void main(String[] args) throws Exception {
        Connection connection = DriverManager.getConnection(args[0]);
        Statement statement = connection.createStatement();
        statement.execute("CREATE TABLE IF NOT EXISTS kept (n INT PRIMARY KEY)");
        Desk.serve(row -> {
            if (!row.isEmpty()) {
                statement.execute("INSERT INTO kept VALUES (" + Integer.parseInt(row) + ")");
            }
            try (ResultSet totals = statement.executeQuery("SELECT COUNT(*), SUM(n) FROM kept")) {
                totals.next();
                return totals.getLong(1) + " " + totals.getLong(2);
            }
        });
    }
}
