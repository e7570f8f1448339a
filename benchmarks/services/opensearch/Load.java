import java.io.IOException;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Searches and aggregates 5,000 documents, while each client also writes and reads documents of its own. */
public record Load(int port) implements Service {
  private static final int DOCUMENTS = 5000;

  @Override
  public void greet() throws IOException {
    try (var http = new Http(port)) {
      String health = http.get("/_cluster/health?wait_for_status=green&filter_path=status");
      if (health.startsWith("503")) throw new IOException(health);
      Service.expect("200 {\"status\":\"green\"}", health);
    }
  }

  @Override
  public void converse(Consumer<String> say) throws IOException {
    try (var http = new Http(port)) {
      for (String index : new String[] {"/books", "/notes"}) {
        say.accept(http.call("PUT", index, """
            {"settings": {"number_of_replicas": 0, "translog.durability": "async"},
             "mappings": {"properties": {"title": {"type": "text", "analyzer": "english"},
                                         "shelf": {"type": "keyword"}, "pages": {"type": "integer"}}}}"""));
      }
      var bulk = new StringBuilder();
      for (int id = 0; id < DOCUMENTS; id++) bulk.append("{\"index\":{\"_id\":" + id + "}}\n" + document(id) + "\n");
      say.accept(http.call("POST", "/books/_bulk?refresh=true&filter_path=errors", bulk.toString()));
      say.accept(http.call("POST", "/books/_search?filter_path=hits.total,hits.hits._id,hits.hits.highlight", """
          {"query": {"match_phrase": {"title": "colour3 river"}}, "size": 2, "sort": [{"pages": "desc"}, "_id"],
           "highlight": {"fields": {"title": {}}}}"""));
      // Painless and the expressions are compiled to classes.
      say.accept(http.call("POST", "/books/_search?filter_path=aggregations", """
          {"size": 0, "aggs": {"shelves": {"terms": {"field": "shelf", "size": 2}},
            "painless": {"sum": {"script": "def p = doc['pages'].value; [1, 2].stream().mapToLong(x -> x * p).sum()"}},
            "expression": {"max": {"script": {"lang": "expression", "source": "2 * doc['pages']"}}}}}"""));
      say.accept(http.call("POST", "/books/_search?filter_path=error.type", "{\"query\": {\"nothing\": {}}}"));
    }
  }

  @Override
  public Client connect(int client) {
    var http = new Http(port);
    return new Client() {
      @Override
      public void request(int number) throws IOException {
        int turn = number / 4, colour = turn % 13, shelf = turn % 7;
        String note = client + "-" + turn % 100;
        switch (number % 4) {
          case 0 -> Service.expect(
              (turn < 100 ? 201 : 200) + " {\"_version\":" + (turn / 100 + 1) + "}",
              http.call("PUT", "/notes/_doc/" + note + "?filter_path=_version", document(turn)));
          case 1 -> Service.expect(
              "200 {\"hits\":{\"total\":{\"value\":" + ids(id -> id % 13 == colour && pages(id) < 500).count() + "}}}",
              http.call("POST", "/books/_search?filter_path=hits.total.value",
                  "{\"query\":{\"bool\":{\"must\":{\"match\":{\"title\":\"colour" + colour
                      + "\"}},\"filter\":{\"range\":{\"pages\":{\"lt\":500}}}}}}"));
          case 2 -> Service.expect(
              "200 {\"aggregations\":{\"all\":{\"value\":" + ids(id -> id % 7 == shelf).map(Load::pages).sum() + ".0}}}",
              http.call("POST", "/books/_search?request_cache=false&filter_path=aggregations",
                  "{\"size\":0,\"query\":{\"term\":{\"shelf\":\"s" + shelf
                      + "\"}},\"aggs\":{\"all\":{\"sum\":{\"field\":\"pages\"}}}}"));
          default -> Service.expect("200 " + document(turn), http.get("/notes/_source/" + note));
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
    return 200;
  }

  private static IntStream ids(IntPredicate matches) {
    return IntStream.range(0, DOCUMENTS).filter(matches);
  }

  private static int pages(int id) {
    return 10 + id % 997 * 31 % 990;
  }

  private static String document(int id) {
    return "{\"title\":\"The colour" + id % 13 + " rivers of town" + id % 101 + "\",\"shelf\":\"s" + id % 7
        + "\",\"pages\":" + pages(id) + "}";
  }
}
