import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Each client keeps replacing its twenty purchases, reads them back and asks for their sum. */
public record Load(int port) implements Service {
  private static final int PURCHASES = 20;

  @Override
  public void greet() throws IOException {
    try (var http = new Http(port)) {
      Service.expect("200 {\"purchases\":0,\"spent\":0.00}", http.get("/customers/nobody"));
    }
  }

  @Override
  public void converse(Consumer<String> say) throws IOException {
    try (var http = new Http(port)) {
      say.accept(http.get("/purchases/1").strip());
      say.accept(http.call("PUT", "/purchases/1", form("Zoë", 1)).strip());
      say.accept(http.call("PUT", "/purchases/2", form("Zoë", 2)).strip());
      say.accept(http.get("/purchases/2"));
      say.accept(http.get("/customers/Zo%C3%AB"));
      say.accept(http.call("DELETE", "/purchases/1", "").strip());
      say.accept(http.get("/customers/Zo%C3%AB"));
      say.accept(http.call("PUT", "/purchases/3", "{\"lines\": [").replaceAll("\"timestamp\":\"[^\"]*\",", ""));
    }
  }

  @Override
  public Client connect(int client) {
    var http = new Http(port);
    String customer = "customer" + client;
    long[] cents = new long[PURCHASES];
    return new Client() {
      @Override
      public void request(int number) throws IOException {
        int seed = number / 4, slot = seed % PURCHASES;
        String path = "/purchases/" + (100 * (client + 1) + slot);
        switch (number % 4) {
          case 0 -> {
            Service.expect("201 ", http.call("PUT", path, form(customer, seed)));
            cents[slot] = 0;
            for (int line = 0; line < 3; line++) cents[slot] += (line + 1) * price(seed, line);
          }
          case 2 -> Service.expect(
              "200 {\"purchases\":" + Math.min(seed + 1, PURCHASES) + ",\"spent\":"
                  + BigDecimal.valueOf(Arrays.stream(cents).sum(), 2) + "}",
              http.get("/customers/" + customer));
          default -> Service.expect("200 " + form(customer, seed), http.get(path));
        }
      }

      @Override
      public void close() throws IOException {
        http.close();
      }
    };
  }

  @Override
  public int rate() {
    return 400;
  }

  private static long price(int seed, int line) {
    return 100 + (seed * 7919L + line * 104_729L) % 9900;
  }

  private static String form(String customer, int seed) {
    var lines = new StringJoiner(",");
    for (int line = 0; line < 3; line++) {
      lines.add("{\"product\":\"part " + line + "-" + seed + "\",\"quantity\":" + (line + 1) + ",\"price\":"
          + BigDecimal.valueOf(price(seed, line), 2) + "}");
    }
    return "{\"customer\":\"" + customer + "\",\"lines\":[" + lines + "]}";
  }
}
