// Counts, groups, sorts and folds words with the immutable and mutable collections of Scala 3's
// library.

import java.util.Arrays;
import scala.Tuple2;
import scala.collection.IterableOps;
import scala.collection.SeqOps;
import scala.collection.immutable.HashMap;
import scala.collection.immutable.HashSet;
import scala.collection.immutable.List;
import scala.collection.immutable.TreeMap;
import scala.collection.immutable.Vector;
import scala.collection.immutable.WrappedString;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.Ordering;

// Java sees the collections' own type parameters erased, so their results need casts.
@SuppressWarnings("unchecked")
public class Main {
  private static final Ordering<String> ALPHABET = Ordering.String$.MODULE$;

  static Work work() {
    Vector<String> words = CollectionConverters.asScala(Arrays.asList(Inputs.words(8, 12_000))).toVector();
    return () -> analyse(words);
  }

  private static long analyse(Vector<String> words) {
    HashMap<String, Integer> counts =
        words.foldLeft(new HashMap<String, Integer>(), (map, word) -> map.updated(word, map.<Integer>getOrElse(word, () -> 0) + 1));
    TreeMap<String, Integer> index =
        words.foldLeft(new TreeMap<String, Integer>(ALPHABET), (map, word) -> map.updated(word, word.length()));
    var pairs = (Vector<Tuple2<String, String>>) operations(words).zip(words.tail());
    var phrases = (Vector<String>) operations(pairs).map(pair -> pair._1() + " " + pair._2());
    var longOnes = (Vector<String>) operations(phrases).filter(phrase -> phrase.length() > 9);
    var groups = operations(longOnes).groupBy(phrase -> phrase.substring(0, 3));
    var ranking =
        (List<Tuple2<String, Integer>>) sequence(counts.toList()).sortBy(entry -> (99_999 - entry._2()) + entry._1(), ALPHABET);
    List<Object> letters = ranking.flatMap(entry -> new WrappedString(entry._1()).toList());
    long sum = Work.mix(counts.hashCode(), index.hashCode());
    sum = Work.mix(sum, groups.hashCode() + HashSet.from(longOnes).size());
    sum = Work.mix(sum, letters.reverse().mkString(",").hashCode());
    return Work.mix(sum, sequence(words).distinct().hashCode());
  }

  private static <T> IterableOps<T, Object, Object> operations(scala.collection.Iterable<T> items) {
    return (IterableOps<T, Object, Object>) (Object) items;
  }

  private static <T> SeqOps<T, Object, Object> sequence(scala.collection.Seq<T> items) {
    return (SeqOps<T, Object, Object>) (Object) items;
  }
}
