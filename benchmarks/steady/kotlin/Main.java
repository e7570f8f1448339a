// Turns Markdown into HTML with JetBrains' parser, and reads and writes JSON with
// kotlinx.serialization. Both are written in Kotlin, on its collections, ranges and lambdas.

import java.util.Arrays;
import java.util.stream.Collectors;
import kotlinx.serialization.json.Json;
import kotlinx.serialization.json.JsonElement;
import org.intellij.markdown.flavours.gfm.GFMFlavourDescriptor;
import org.intellij.markdown.html.HtmlGenerator;
import org.intellij.markdown.html.HtmlGeneratorKt;
import org.intellij.markdown.parser.MarkdownParser;

public class Main {
  @SuppressWarnings("deprecation")
  static Work work() throws Exception {
    String[] pages = Inputs.variants("page.md.txt", 30);
    String index =
        Arrays.stream(Inputs.words(12, 1500))
            .map(word -> "{\"title\": \"%s\", \"tags\": [\"%.2s\", null], \"size\": {\"words\": %d, \"draft\": true}}"
                .formatted(word, word, word.hashCode()))
            .collect(Collectors.joining(",\n", "[", "]"));
    var flavour = new GFMFlavourDescriptor();
    var tags = new HtmlGenerator.DefaultTagRenderer(HtmlGeneratorKt.getDUMMY_ATTRIBUTES_CUSTOMIZER(), false);
    return () -> {
      long sum = 0;
      for (String page : pages) {
        var tree = new MarkdownParser(flavour).buildMarkdownTreeFromString(page);
        sum = Work.mix(sum, new HtmlGenerator(page, tree, flavour, false).generateHtml(tags).hashCode());
      }
      JsonElement entries = Json.Default.parseToJsonElement(index);
      return Work.mix(sum, Json.Default.encodeToString(JsonElement.Companion.serializer(), entries).hashCode());
    };
  }
}
