import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntBinaryOperator;
import java.util.stream.Collectors;

/** Calls whose target varies: through interfaces, lambdas, reflection and method handles. */
final class CallsKernels {
  private static final int N = 4096;
  // What is stored here has escaped, and must be allocated.
  private static Object sink;

  static Work megamorphicInterface() {
    IntBinaryOperator[] kinds = {(a, b) -> a + b, (a, b) -> a ^ b, (a, b) -> a * 31 - b, (a, b) -> a >>> 1 | b, (a, b) -> b - a};
    IntBinaryOperator[] program = Arrays.stream(Inputs.ints(4000, 5)).mapToObj(n -> kinds[n]).toArray(IntBinaryOperator[]::new);
    return () -> {
      int value = 1;
      for (int i = 0; i < program.length; i++) value = program[i].applyAsInt(value, i);
      return value;
    };
  }

  /** Runs on one class of receiver for a long time, and from then on on others. */
  static Work receiversChange() throws Exception {
    var lists = new ArrayList<List<Integer>>();
    Work work = () -> {
      long sum = 0;
      for (List<Integer> list : lists) {
        for (int value : list) sum += value;
      }
      return sum;
    };
    List<Integer> values = Arrays.stream(Inputs.ints(40, 1000)).boxed().toList();
    for (int i = 0; i < 100; i++) lists.add(new ArrayList<>(values));
    for (int i = 0; i < 5000; i++) work.run();
    lists.replaceAll(list -> Arrays.asList(list.toArray(Integer[]::new)));
    return work;
  }

  static Work optionalChain() {
    String[] words = Inputs.words(1, 4000);
    for (int i = 0; i < words.length; i += 5) words[i] = null;
    return () -> {
      long sum = 0;
      for (String word : words) {
        sum += Optional.ofNullable(word).filter(w -> w.length() > 4).map(String::length).map(n -> n * 100).orElse(-1);
      }
      return sum;
    };
  }

  static Work streamGrouping() {
    List<String> words = List.of(Inputs.words(1, 2000));
    return () -> words.stream()
        .filter(word -> word.charAt(0) != 'k')
        .map(word -> word.substring(1))
        .collect(Collectors.groupingBy(String::length, Collectors.summingInt(word -> word.charAt(0))))
        .hashCode();
  }

  static Work futureChain() {
    return () -> {
      var first = new CompletableFuture<Integer>();
      CompletableFuture<Integer> last = first;
      for (int i = 0; i < 300; i++) {
        last = last.thenApply(n -> n + 3).thenCompose(n -> CompletableFuture.completedFuture(n ^ 5)).thenCombine(first, Integer::sum);
      }
      first.complete(1);
      return last.join();
    };
  }

  public static class Account {
    public int balance;

    public int deposit(int amount) {
      return balance += amount;
    }

    public int withdraw(int amount) {
      return balance -= amount / 2;
    }
  }

  static Work reflectiveCall() throws Exception {
    var methods = List.of(Account.class.getMethod("deposit", int.class), Account.class.getMethod("withdraw", int.class));
    return () -> {
      var account = new Account();
      long sum = 0;
      for (int i = 0; i < 2000; i++) sum += (Integer) methods.get(i & 1).invoke(account, i);
      return sum;
    };
  }

  /** Calls getters through Method objects that are not constants. */
  static Work reflectiveGetters() throws Exception {
    Method[] getters = {
      String.class.getMethod("length"), String.class.getMethod("isEmpty"),
      String.class.getMethod("toString"), String.class.getMethod("isBlank")
    };
    return () -> {
      for (int i = 0; i < N; i++) sink = getters[i & 3].invoke("word");
      return sink.hashCode();
    };
  }

  static Work variableMethodHandle() throws Exception {
    var type = MethodType.methodType(int.class, int.class);
    MethodHandle[] handles = {
      MethodHandles.lookup().findVirtual(Account.class, "deposit", type),
      MethodHandles.lookup().findVirtual(Account.class, "withdraw", type),
    };
    return () -> {
      var account = new Account();
      long sum = 0;
      try {
        for (int i = 0; i < 4000; i++) sum += (int) handles[i & 1].invokeExact(account, i);
      } catch (Throwable e) {
        throw new AssertionError(e);
      }
      return sum;
    };
  }
}
