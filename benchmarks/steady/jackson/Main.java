// Writes orders as JSON with Jackson, one message each, and reads them back as objects and as trees.

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

public class Main {
  public enum Status { OPEN, PAID, SHIPPED }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes({@JsonSubTypes.Type(Card.class), @JsonSubTypes.Type(Transfer.class)})
  public interface Payment {}

  public record Card(String holder, int expiry) implements Payment {}

  public record Transfer(String bank, long reference) implements Payment {}

  public record Line(String item, int count, BigDecimal price, double weight) {}

  public static class Order {
    public long id;
    public Status status;
    public Payment payment;
    public List<Line> lines = new ArrayList<>();
    public Map<String, String> labels = new LinkedHashMap<>();
    private String note;

    public String getNote() {
      return note;
    }

    public void setNote(String note) {
      this.note = note;
    }
  }

  static Work work() throws Exception {
    var random = new Random(4);
    var orders = new ArrayList<Order>();
    for (int i = 0; i < 1000; i++) orders.add(order(random));
    var mapper = new ObjectMapper();
    return () -> {
      long sum = 0;
      for (Order order : orders) {
        byte[] message = mapper.writeValueAsBytes(order);
        Order copy = mapper.readValue(message, Order.class);
        String text = mapper.writeValueAsString(copy);
        sum = Work.mix(sum, text.hashCode() + mapper.readTree(text).at("/lines/0/count").asInt());
      }
      return sum;
    };
  }

  private static Order order(Random random) {
    String[] words = Inputs.words(random.nextLong(), 12);
    var order = new Order();
    order.id = random.nextLong(1L << 40);
    order.status = Status.values()[random.nextInt(3)];
    order.payment = random.nextBoolean() ? new Card(words[0], 2030) : new Transfer(words[0], order.id / 7);
    order.setNote(String.join(" ", words) + (random.nextInt(8) == 0 ? " \"caf\u00e9\"\n" : ""));
    for (int i = random.nextInt(8); i >= 0; i--) {
      var price = BigDecimal.valueOf(random.nextInt(100_000), 2);
      order.lines.add(new Line(words[i], 1 + random.nextInt(20), price, random.nextInt(4000) / 16.0));
      if (i % 2 == 0) order.labels.put(words[i + 1], words[i + 2]);
    }
    return order;
  }
}
