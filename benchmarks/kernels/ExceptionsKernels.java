/** Throwing, catching and taking stack traces. */
final class ExceptionsKernels {
  static Work throwAndCatch() {
    String[] words = Inputs.words(1, 100);
    return () -> {
      long sum = 0;
      for (String word : words) {
        try {
          sum += Integer.parseInt(word);
        } catch (NumberFormatException e) {
          sum += e.getMessage().length();
        }
      }
      return sum;
    };
  }

  private static final class Found extends RuntimeException {
    final int value;

    Found(int value) {
      super(null, null, false, false);
      this.value = value;
    }
  }

  private static void search(int depth, int value) {
    if (depth == 0) throw new Found(value);
    search(depth - 1, value + depth);
  }

  static Work throwAsControlFlow() {
    int[] depths = Inputs.ints(200, 6);
    return () -> {
      long sum = 0;
      for (int depth : depths) {
        try {
          search(depth, 1);
        } catch (Found found) {
          sum += found.value;
        }
      }
      return sum;
    };
  }

  private static int traceAt(int depth) {
    return depth > 0 ? traceAt(depth - 1) + 1 : new Throwable().getStackTrace()[3].getMethodName().length();
  }

  static Work stackTrace() {
    return () -> {
      long sum = 0;
      for (int i = 0; i < 20; i++) sum += traceAt(20 + i);
      return sum;
    };
  }

  private static int descend(int depth) {
    if (depth == 0) throw new IllegalStateException();
    return (depth % 3 == 0 ? descend(depth - 1) : depth % 3 == 1 ? left(depth - 1) : right(depth - 1)) + 1;
  }

  private static int left(int depth) {
    return descend(depth) * 3;
  }

  private static int right(int depth) {
    try {
      return descend(depth) * 5;
    } catch (IllegalStateException e) {
      return depth;
    }
  }

  /** Throws from deep in the stack and catches close by, as a parser that backtracks does. */
  static Work deepThrow() {
    return () -> {
      long sum = 0;
      for (int i = 0; i < 64; i++) sum += descend(40 + i % 8);
      return sum;
    };
  }
}
