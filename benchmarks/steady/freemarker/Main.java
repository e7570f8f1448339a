// Renders a shop's pages with FreeMarker: macros, lists, built-ins, escaping, and beans that it
// reads by reflection.

import freemarker.template.Configuration;
import freemarker.template.Template;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

public class Main {
  public record Review(String author, int stars, String text) {}

  public record Product(int id, String name, BigDecimal price, List<String> tags, List<Review> reviews) {}

  static Work work() throws Exception {
    var configuration = new Configuration(Configuration.VERSION_2_3_34);
    configuration.setLocale(Locale.US);
    var template = new Template("page.ftlh", Inputs.file("page.ftlh"), configuration);
    var products = new ArrayList<Product>();
    for (int i = 0; i < 600; i++) {
      var reviews = new ArrayList<Review>();
      for (int r = 0; r < i % 5; r++) {
        reviews.add(new Review(Inputs.sentence(i + r, 1), 1 + (i + r) % 5, Inputs.sentence(i * r, 14) + " <3"));
      }
      var price = BigDecimal.valueOf(i * 977 % 20_000, 2);
      products.add(new Product(i, Inputs.sentence(i, 3), price, List.of(Inputs.words(-i, i % 4)), reviews));
    }
    return () -> {
      long sum = 0;
      for (int first = 0; first < products.size(); first += 20) {
        var page = new StringWriter();
        template.process(Map.of("page", first / 20, "products", products.subList(first, first + 20)), page);
        sum = Work.mix(sum, page.toString().hashCode());
      }
      return sum;
    };
  }
}
