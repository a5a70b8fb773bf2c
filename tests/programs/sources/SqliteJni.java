import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.sqlite.Function;

/** Xerial's driver calls SQLite through JNI, and SQLite calls back into Java. */
public class SqliteJni {
    public static void main(String[] args) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:islands.db");
                Statement statement = connection.createStatement()) {
            Function.create(connection, "reversed", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(new StringBuilder(value_text(0)).reverse().toString());
                }
            });
            statement.execute("CREATE TABLE t(id INTEGER PRIMARY KEY, name TEXT, area REAL, chart BLOB)");
            connection.setAutoCommit(false);
            PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?)");
            for (int i = 0; i < 20_000; i++) {
                insert.setLong(1, (1L << 40) + i);
                insert.setString(2, "섬 " + i);
                insert.setDouble(3, i / 8.0);
                insert.setBytes(4, new byte[i % 50 + 1]);
                insert.execute();
            }
            connection.commit();

            ResultSet row = statement.executeQuery(
                    "SELECT MAX(id), MAX(reversed(name)), SUM(area), SUM(LENGTH(chart)) FROM t");
            row.next();
            System.out.println(row.getLong(1) + " " + row.getString(2) + " " + row.getDouble(3) + " " + row.getInt(4));
            try {
                insert.execute();
            } catch (SQLException e) {
                System.out.println(e);
            }
        }
    }
}
