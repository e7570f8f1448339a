// Parses a catalogue and turns it into HTML with Saxon: templates, keys, grouping, sorting and
// regular expressions.

import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.TransformerFactoryImpl;

public class Main {
  static Work work() throws Exception {
    var random = new Random(7);
    var xml = new StringBuilder("<catalogue>");
    for (int i = 0; i < 800; i++) {
      String[] words = Inputs.words(random.nextLong(), 4);
      xml.append("<book id='b" + i + "' see='b" + random.nextInt(800) + "' year='" + (1900 + i % 120) + "'>")
          .append("<author>" + words[0] + "</author><title>" + words[1] + " " + words[2] + "</title>")
          .append("<price>" + random.nextInt(400) / 4.0 + "</price><summary>")
          .append(Inputs.sentence(i, 20) + " <em>" + words[3] + "</em> &amp; more</summary></book>\n");
    }
    String catalogue = xml.append("</catalogue>").toString();
    var style = new TransformerFactoryImpl().newTemplates(new StreamSource(new StringReader(Inputs.file("catalogue.xsl"))));
    return () -> {
      var html = new StringWriter();
      style.newTransformer().transform(new StreamSource(new StringReader(catalogue)), new StreamResult(html));
      return html.toString().hashCode();
    };
  }
}
