import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.HashMap;
import java.util.Map;

/** Boards of scores, as JSON over HTTP. One verticle routes, and asks another over the event bus. */
public class Boards {
  public static void main(String[] args) {
    Vertx vertx = Vertx.vertx();
    vertx.deployVerticle(new Keeper()).await();
    vertx.deployVerticle(new Front(Integer.parseInt(args[0]))).await();
  }

  static class Keeper extends VerticleBase {
    private final Map<String, Map<String, Integer>> boards = new HashMap<>();

    @Override
    public Future<?> start() {
      vertx.eventBus().<JsonObject>consumer("score", message -> {
        JsonObject score = message.body();
        int points = boards
            .computeIfAbsent(score.getString("board"), _ -> new HashMap<>())
            .merge(score.getString("player"), score.getInteger("points"), Integer::sum);
        message.reply(new JsonObject().put("points", points));
      });
      vertx.eventBus().<String>consumer("best", message -> {
        var best = new JsonArray();
        boards.getOrDefault(message.body(), Map.of()).entrySet().stream()
            .sorted(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
            .limit(5)
            .forEach(entry -> best.add(new JsonObject().put("player", entry.getKey()).put("points", entry.getValue())));
        message.reply(best);
      });
      return Future.succeededFuture();
    }
  }

  static class Front extends VerticleBase {
    private final int port;

    Front(int port) {
      this.port = port;
    }

    @Override
    public Future<?> start() {
      Router router = Router.router(vertx);
      router.post("/boards/:name").handler(BodyHandler.create(false)).respond(call -> vertx.eventBus()
          .request("score", call.body().asJsonObject().put("board", call.pathParam("name")))
          .map(reply -> reply.body()));
      router.get("/boards/:name").respond(call -> vertx.eventBus()
          .request("best", call.pathParam("name"))
          .map(reply -> reply.body()));
      return vertx.createHttpServer().requestHandler(router).listen(port, "127.0.0.1");
    }
  }
}
