import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Comparator;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Each client adds points to the ten players of its board, and asks for the best five. */
public record Load(int port) implements Service {
  @Override
  public void greet() throws IOException {
    try (var http = new Http(port)) {
      Service.expect("200 []", http.get("/boards/empty"));
    }
  }

  @Override
  public void converse(Consumer<String> say) throws IOException {
    try (var http = new Http(port)) {
      say.accept(http.call("POST", "/boards/chess", score("Zoë", 3)));
      say.accept(http.call("POST", "/boards/chess", score("李", 5)));
      say.accept(http.call("POST", "/boards/chess", score("Zoë", 4)));
      say.accept(http.get("/boards/chess"));
      say.accept(http.get("/elsewhere"));
      say.accept(http.call("POST", "/boards/chess", "{\"player\""));
    }
  }

  @Override
  public Client connect(int client) {
    var http = new Http(port);
    String path = "/boards/" + client;
    int[] points = new int[10];
    return new Client() {
      @Override
      public void request(int number) throws IOException {
        if (number % 3 != 2) {
          int player = number % 10, won = 1 + number % 7;
          points[player] += won;
          Service.expect("200 {\"points\":" + points[player] + "}", http.call("POST", path, score("p" + player, won)));
          return;
        }
        String best = IntStream.range(0, 10).filter(player -> points[player] > 0).boxed()
            .sorted(Comparator.comparing(player -> -points[player]))
            .limit(5)
            .map(player -> score("p" + player, points[player]))
            .collect(joining(","));
        Service.expect("200 [" + best + "]", http.get(path));
      }

      @Override
      public void close() throws IOException {
        http.close();
      }
    };
  }

  @Override
  public int rate() {
    return 4000;
  }

  private static String score(String player, int points) {
    return "{\"player\":\"" + player + "\",\"points\":" + points + "}";
  }
}
