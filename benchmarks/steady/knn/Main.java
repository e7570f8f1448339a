// Finds nearest neighbours with Lucene, in mapped graphs of vectors of floats and of bytes. Lucene
// measures the distances with the Vector API.

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.KnnByteVectorQuery;
import org.apache.lucene.search.KnnFloatVectorQuery;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.VectorUtil;

public class Main {
  private static final int DIMENSIONS = 384;
  private static final int TOPICS = 20;

  static Work work() throws Exception {
    requireVectorApi();
    var random = new Random(1);
    Path folder = Files.createTempDirectory("knn");
    var directory = new MMapDirectory(folder);
    try (var writer = new IndexWriter(directory, new IndexWriterConfig())) {
      for (int i = 0; i < 1000; i++) {
        byte[] embedding = embedding(random);
        var document = new Document();
        document.add(new KnnFloatVectorField("floats", toFloats(embedding), VectorSimilarityFunction.EUCLIDEAN));
        document.add(new KnnByteVectorField("bytes", embedding, VectorSimilarityFunction.DOT_PRODUCT));
        writer.addDocument(document);
      }
    }
    var searcher = new IndexSearcher(DirectoryReader.open(directory));
    // The files stay mapped.
    for (String file : directory.listAll()) Files.delete(folder.resolve(file));
    Files.delete(folder);
    var queries = new byte[40][];
    for (int i = 0; i < queries.length; i++) queries[i] = embedding(random);
    return () -> {
      long sum = 0;
      for (byte[] query : queries) {
        sum = mix(sum, searcher.search(new KnnFloatVectorQuery("floats", toFloats(query), 30), 10));
        sum = mix(sum, searcher.search(new KnnByteVectorQuery("bytes", query, 30), 10));
      }
      return sum;
    };
  }

  /** Lucene falls back on plain loops with only a line in its log, and that would be another benchmark. */
  private static void requireVectorApi() throws ReflectiveOperationException {
    var field = VectorUtil.class.getDeclaredField("IMPL");
    field.setAccessible(true);
    String name = field.get(null).getClass().getSimpleName();
    if (!name.startsWith("Panama")) throw new IllegalStateException("Lucene does not use the Vector API, but " + name);
  }

  /** A point near one of the topics. Its small whole numbers make a sum of squares the same in any order. */
  private static byte[] embedding(Random random) {
    var topic = new Random(random.nextInt(TOPICS) * 7919L);
    var embedding = new byte[DIMENSIONS];
    for (int i = 0; i < DIMENSIONS; i++) embedding[i] = (byte) (topic.nextInt(-30, 31) + random.nextInt(-40, 41));
    return embedding;
  }

  private static float[] toFloats(byte[] bytes) {
    var floats = new float[bytes.length];
    for (int i = 0; i < bytes.length; i++) floats[i] = bytes[i];
    return floats;
  }

  private static long mix(long sum, TopDocs hits) {
    for (var hit : hits.scoreDocs) sum = Work.mix(sum, hit.doc + Float.floatToIntBits(hit.score));
    return sum;
  }
}
