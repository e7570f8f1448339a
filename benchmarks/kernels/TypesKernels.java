import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.TreeMap;
import java.util.TreeSet;

/** Tests of an object's class, and queries of classes. */
final class TypesKernels {
  private static final int N = 4096;

  private static Object[] mixed() {
    return Inputs.cycle(N, new ArrayList<>(), "", new HashMap<>(), 1, new LinkedList<>(), new TreeSet<>(), new TreeMap<>(), 1L);
  }

  static Work interfaceInstanceof() {
    Object[] kinds = {"text", 7, new ArrayList<>(), new HashMap<>(), new StringBuilder(), new int[0], LocalDate.EPOCH};
    Object[] objects = Arrays.stream(Inputs.ints(4000, 7)).mapToObj(n -> kinds[n]).toArray();
    return () -> {
      long sum = 0;
      for (Object object : objects) {
        if (object instanceof CharSequence) sum += 1;
        if (object instanceof Comparable) sum += 10;
        if (object instanceof RandomAccess) sum += 100;
        if (object instanceof Cloneable) sum += 1000;
      }
      return sum;
    };
  }

  /** A chain of tests against interfaces, as in the run time of a dynamic language. */
  static Work interfaceChain() {
    Object[] objects = mixed();
    return () -> {
      long sum = 0;
      for (Object o : objects) {
        sum += o instanceof RandomAccess ? 1 : o instanceof Map ? 2 : o instanceof Collection ? 3 : o instanceof CharSequence ? 4 : 5;
      }
      return sum;
    };
  }

  /** The same with only two classes. */
  static Work interfaceTwoClasses() {
    Object[] objects = Inputs.cycle(N, new LinkedList<>(), new ArrayDeque<>());
    return () -> {
      long sum = 0;
      for (Object o : objects) {
        if (!(o instanceof Map) && o instanceof Serializable) sum += ((Collection<?>) o).size() + 1;
      }
      return sum;
    };
  }

  /** Checks an argument against a parameter's class, as dynamic dispatch and data binding do. */
  static Work assignableFrom() {
    Object[] objects = mixed();
    Class<?>[] wanted = {Object.class, Number.class, String.class, List.class};
    return () -> {
      long sum = 0;
      for (int i = 0; i < N; i++) sum += wanted[i & 3].isAssignableFrom(objects[i].getClass()) ? 1 : 0;
      return sum;
    };
  }

  /** Compares `getClass()` with a constant and casts, as the guards of invokedynamic sites do. */
  static Work classGuard() {
    Object[] objects = Inputs.cycle(N, 1, 2L, "three", 4);
    return () -> {
      long sum = 0;
      for (Object o : objects) {
        sum += o.getClass() == Integer.class ? (Integer) o : o.getClass() == Long.class ? (Long) o : 1;
      }
      return sum;
    };
  }

  static Work superclasses() {
    Object[] objects = mixed();
    return () -> {
      long sum = 0;
      for (Object o : objects) {
        for (Class<?> c = o.getClass(); c != null; c = c.getSuperclass()) sum++;
      }
      return sum;
    };
  }

  sealed interface Shape {}

  record Circle(int radius) implements Shape {}

  record Square(int side) implements Shape {}

  record Oblong(int width, int height) implements Shape {}

  record Label(String text) implements Shape {}

  private static Shape[] shapes(int count) {
    return Arrays.stream(Inputs.ints(count, 400)).mapToObj(n -> switch (n % 4) {
      case 0 -> new Circle(n);
      case 1 -> new Square(n);
      case 2 -> new Oblong(n, n / 7);
      default -> new Label("label " + n);
    }).toArray(Shape[]::new);
  }

  static Work patternSwitch() {
    Shape[] shapes = shapes(4000);
    return () -> {
      long sum = 0;
      for (Shape shape : shapes) {
        sum += switch (shape) {
          case Circle circle when circle.radius() > 300 -> 0;
          case Circle circle -> 3 * circle.radius() * circle.radius();
          case Square square -> square.side() * square.side();
          case Oblong oblong -> oblong.width() * oblong.height();
          case Label label -> label.text().length();
        };
      }
      return sum;
    };
  }
}
