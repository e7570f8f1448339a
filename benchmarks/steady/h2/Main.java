// Runs a shop's transactions and reports on an H2 database in memory, and rolls them back.

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Random;

public class Main {
  static Work work() throws Exception {
    Connection db = DriverManager.getConnection("jdbc:h2:mem:shop;OPTIMIZE_REUSE_RESULTS=0");
    update(db, "create table customer(id int primary key, name varchar(40), region int, balance decimal(12, 2))");
    update(db, "create table sale(id int primary key, customer int, item varchar(40), amount int)");
    update(db, "create index on sale(customer)");
    String[] words = Inputs.words(2, 5000);
    var random = new Random(2);
    for (int i = 0; i < 1000; i++) update(db, "insert into customer values(?, ?, ?, 100)", i, words[i], i % 12);
    for (int i = 0; i < 5000; i++) {
      update(db, "insert into sale values(?, ?, ?, ?)", i, random.nextInt(1000), words[i], random.nextInt(500));
    }
    db.setAutoCommit(false);
    return () -> day(db, words);
  }

  private static long day(Connection db, String[] words) throws SQLException {
    var random = new Random(3);
    long sum = 0;
    for (int i = 0; i < 300; i++) {
      int customer = random.nextInt(1000);
      int amount = random.nextInt(500);
      update(db, "insert into sale values(?, ?, ?, ?)", 10_000 + i, customer, words[i], amount);
      update(db, "update customer set balance = balance - ? * 0.01 where id = ?", amount, customer);
      sum += query(db, "select item, amount from sale where customer = ? order by amount desc, id limit 3", customer);
      if (i % 10 == 0) update(db, "delete from sale where id = " + random.nextInt(5000));
    }
    sum +=
        query(
            db,
            "select c.region, count(*), sum(s.amount), min(c.balance) from customer c"
                + " join sale s on s.customer = c.id group by c.region order by 1");
    sum += query(db, "select item, count(*) n from sale where item like ? group by item order by n desc, item", "%ka%");
    db.rollback();
    return sum;
  }

  private static void update(Connection db, String sql, Object... values) throws SQLException {
    try (var statement = db.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) statement.setObject(i + 1, values[i]);
      statement.executeUpdate();
    }
  }

  private static long query(Connection db, String sql, Object value) throws SQLException {
    try (var statement = db.prepareStatement(sql)) {
      if (value != null) statement.setObject(1, value);
      var rows = statement.executeQuery();
      int columns = rows.getMetaData().getColumnCount();
      long sum = 0;
      while (rows.next()) {
        for (int i = 1; i <= columns; i++) sum = Work.mix(sum, rows.getString(i).hashCode());
      }
      return sum;
    }
  }

  private static long query(Connection db, String sql) throws SQLException {
    return query(db, sql, null);
  }
}
