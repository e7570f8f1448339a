import java.util.ArrayList;
import java.util.Stack;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** Monitors, atomics and threads. */
final class LocksKernels {
  private static final int N = 4096;

  /** Synchronized methods one after another, whose locks can be merged. */
  static Work legacyStack() {
    var stack = new Stack<String>();
    return () -> {
      long sum = 0;
      for (int i = 0; i < N; i++) {
        stack.push("a");
        if (!stack.isEmpty()) sum += stack.peek().length() + stack.size();
        stack.pop();
      }
      return sum;
    };
  }

  private static final class Account {
    int balance;

    int deposit(int amount) {
      return balance += amount;
    }
  }

  static Work contendedMonitor() {
    return () -> {
      var account = new Account();
      var threads = new ArrayList<Thread>();
      for (int t = 0; t < 4; t++) {
        threads.add(Thread.ofPlatform().start(() -> {
          for (int i = 0; i < 50_000; i++) {
            synchronized (account) {
              account.deposit(i & 7);
            }
          }
        }));
      }
      for (var thread : threads) thread.join();
      return account.balance;
    };
  }

  static Work atomics() {
    var total = new AtomicLong();
    var latest = new AtomicReference<String>();
    String[] words = Inputs.words(1, 2000);
    return () -> {
      total.set(0);
      for (String word : words) {
        total.accumulateAndGet(word.length(), Long::sum);
        latest.compareAndSet(latest.get(), word);
      }
      return total.incrementAndGet();
    };
  }

  private static final ThreadLocal<int[]> COUNTER = ThreadLocal.withInitial(() -> new int[1]);

  static Work threadLocal() {
    return () -> {
      COUNTER.set(new int[1]);
      for (int i = 0; i < 4000; i++) COUNTER.get()[0] += i;
      return COUNTER.get()[0];
    };
  }

  static Work virtualThreadStart() {
    return () -> {
      var total = new AtomicLong();
      var threads = new ArrayList<Thread>();
      for (int t = 0; t < 500; t++) {
        int number = t;
        threads.add(Thread.startVirtualThread(() -> {
          Thread.yield();
          total.addAndGet(number);
        }));
      }
      for (var thread : threads) thread.join();
      return total.get();
    };
  }
}
