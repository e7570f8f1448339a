// Indexes generated documents in memory with Lucene, and runs term, Boolean, phrase, prefix and
// range queries on them.

import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.IntPoint;
import org.apache.lucene.document.StringField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.SerialMergeScheduler;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.store.ByteBuffersDirectory;

public class Main {
  static Work work() throws Exception {
    var texts = new ArrayList<String>();
    for (int i = 0; i < 500; i++) texts.add(Inputs.sentence(i, 60 + i % 80));
    var queries = new ArrayList<String>();
    var forms = List.of("%s", "%s %s %s", "+%s +%s -%s", "\"%s %s\"~2", "%.3s*");
    for (int i = 0; i < 150; i++) {
      queries.add(forms.get(i % forms.size()).formatted((Object[]) Inputs.words(-i, 3)));
    }
    var analyzer = new EnglishAnalyzer();
    return () -> indexAndSearch(analyzer, texts, queries);
  }

  private static long indexAndSearch(Analyzer analyzer, List<String> texts, List<String> queries)
      throws Exception {
    var directory = new ByteBuffersDirectory();
    var config = new IndexWriterConfig(analyzer).setMergeScheduler(new SerialMergeScheduler());
    try (var writer = new IndexWriter(directory, config.setMaxBufferedDocs(200))) {
      for (int i = 0; i < texts.size(); i++) {
        var document = new Document();
        document.add(new StringField("id", "doc-" + i, Field.Store.YES));
        document.add(new TextField("body", texts.get(i), Field.Store.YES));
        document.add(new IntPoint("year", 1900 + i * 7 % 120));
        writer.addDocument(document);
      }
      writer.forceMerge(1);
    }
    long sum = 0;
    try (var reader = DirectoryReader.open(directory)) {
      var searcher = new IndexSearcher(reader);
      searcher.setQueryCache(null);
      var stored = searcher.storedFields();
      var parser = new QueryParser("body", analyzer);
      for (String query : queries) {
        var hits = searcher.search(parser.parse(query), 10);
        sum = Work.mix(sum, hits.totalHits.value());
        if (hits.scoreDocs.length > 0) sum += stored.document(hits.scoreDocs[0].doc).get("id").hashCode();
        sum += searcher.count(IntPoint.newRangeQuery("year", 1950, 1950 + query.length()));
      }
    }
    return sum;
  }
}
