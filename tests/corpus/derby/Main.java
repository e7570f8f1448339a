import java.sql.*;

public class Main {
    static void fill(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        connection.createStatement().execute("create table sale (id int primary key, shop varchar(20), amount decimal(10, 2))");
        PreparedStatement insert = connection.prepareStatement("insert into sale values (?, ?, ?)");
        for (int id = 0; id < 6000; id++) {
            insert.setInt(1, id);
            insert.setString(2, "größe " + id % 4);
            insert.setDouble(3, id * 31 % 997 / 4.0);
            insert.execute();
            if (id == 4999) connection.commit();
        }
        Runtime.getRuntime().halt(0);
    }

    static void read(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        for (ResultSet rows = statement.executeQuery("select shop, count(*), sum(amount) from sale group by shop order by shop"); rows.next(); ) {
            System.out.println(rows.getString(1) + " " + rows.getInt(2) + " " + rows.getString(3));
        }
        long pairs = 0;
        for (int step = 1; step <= 150; step++) {
            ResultSet count = statement.executeQuery(
                    "select count(*) from sale a join sale b on b.id = a.id + " + step + " where a.id < 100 and a.amount < b.amount");
            count.next();
            pairs += count.getLong(1);
        }
        System.out.println(pairs + " rising pairs");
    }

    public static void main(String[] args) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:derby:sales;create=true");
        if (args[0].equals("fill")) fill(connection);
        else read(connection);
    }
}
