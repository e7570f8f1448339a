import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;

/** Making and copying small objects and arrays. */
final class ObjectsKernels {
  private static final int N = 4096;
  // What is stored here has escaped, and must be allocated.
  private static Object sink;

  static Work boxing() {
    int[] values = Inputs.ints(4000, 100_000);
    return () -> {
      var list = new ArrayList<Integer>();
      for (int value : values) list.add(value);
      Long sum = 0L;
      Double mean = 0.0;
      for (Integer value : list) {
        sum += value;
        mean += value / 4096.0;
      }
      return sum + mean.longValue();
    };
  }

  record Key(String name, int year, long serial) {}

  static Work recordKeys() {
    String[] names = Inputs.words(1, 2000);
    return () -> {
      var counts = new HashMap<Key, Integer>();
      for (int i = 0; i < names.length; i++) counts.merge(new Key(names[i], i & 3, i & 4), 1, Integer::sum);
      return counts.hashCode();
    };
  }

  private static Object[][] nodes() {
    var nodes = new Object[16][];
    Arrays.setAll(nodes, i -> Inputs.cycle(2 + i, new ArrayList<>(), "", new HashMap<>(), 1, 1L));
    return nodes;
  }

  /** Copies a small node with one slot changed, as persistent collections do. */
  static Work copySmallNode() {
    Object[][] nodes = nodes();
    return () -> {
      long sum = 0;
      for (int i = 0; i < N; i++) {
        Object[] node = nodes[i & 15];
        Object[] copy = new Object[node.length + 1];
        System.arraycopy(node, 0, copy, 0, 1);
        System.arraycopy(node, 1, copy, 2, node.length - 1);
        sink = copy;
        sum += copy.length;
      }
      return Work.mix(sum, Arrays.hashCode((Object[]) sink));
    };
  }

  static Work cloneArray() {
    Object[][] nodes = nodes();
    return () -> {
      for (int i = 0; i < N; i++) sink = nodes[i & 15].clone();
      return Arrays.hashCode((Object[]) sink);
    };
  }

  static Work copyOfTyped() {
    String[][] rows = new String[16][];
    Arrays.setAll(rows, i -> Inputs.words(i, 2 + i));
    return () -> {
      for (int i = 0; i < N; i++) sink = Arrays.copyOf(rows[i & 15], 1 + (i & 7));
      return Arrays.hashCode((String[]) sink);
    };
  }

  private static final class Attributes implements Cloneable {
    int start;
    int end;
    String type = "word";

    @Override
    protected Object clone() throws CloneNotSupportedException {
      return super.clone();
    }
  }

  static Work cloneObject() {
    var attributes = new Attributes();
    return () -> {
      for (int i = 0; i < N; i++) sink = attributes.clone();
      return ((Attributes) sink).type.hashCode();
    };
  }
}
