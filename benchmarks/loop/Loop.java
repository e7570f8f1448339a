import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/**
 * Usage: Loop CLASS METHOD [SECONDS]
 *
 * <p>Repeats the {@link Work} that a static method returns, in turns. Each line of input is the
 * length of a turn in milliseconds; or, given SECONDS, there are that many turns of a second. After
 * each it prints what tools/bench/turns.h reads:
 *
 * <pre>turn: ITERATIONS x NANOSECONDS ns, compiled for MILLISECONDS ms, result CHECKSUM</pre>
 */
public final class Loop {
  private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean(); // Null with -Xint.
  private final PrintStream report;
  private final Work work;
  private final long checksum;
  private long compiled;

  private Loop(PrintStream report, Work work) throws Exception {
    this.report = report;
    this.work = work;
    checksum = work.run();
  }

  public static void main(String[] args) throws Exception {
    if (args.length < 2 || args.length > 3) throw new IllegalArgumentException("usage: Loop CLASS METHOD [SECONDS]");
    PrintStream report = System.out;
    var requests = new BufferedReader(new InputStreamReader(System.in));
    System.setOut(System.err);
    try {
      var loop = new Loop(report, (Work) Class.forName(args[0]).getDeclaredMethod(args[1]).invoke(null));
      if (args.length == 3) {
        for (int left = Integer.parseInt(args[2]); left > 0; left--) loop.takeTurn(1000);
      } else {
        for (String line; (line = requests.readLine()) != null; ) loop.takeTurn(Long.parseLong(line));
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1); // An application's threads must not keep the VM alive.
    }
    System.exit(0);
  }

  private void takeTurn(long milliseconds) throws Exception {
    long start = System.nanoTime();
    long iterations = 0;
    long elapsed;
    do {
      long batch = 1 + iterations / 16; // The clock is seldom read, since an iteration may be short.
      repeat(batch);
      iterations += batch;
      elapsed = System.nanoTime() - start;
    } while (elapsed < milliseconds * 1_000_000);
    long before = compiled;
    compiled = compiler == null ? 0 : compiler.getTotalCompilationTime();
    report.println(
        "turn: " + iterations + " x " + elapsed / iterations + " ns, compiled for " + (compiled - before)
            + " ms, result " + Long.toHexString(checksum));
  }

  private void repeat(long times) throws Exception {
    for (long i = 0; i < times; i++) {
      long result = work.run();
      if (result != checksum) {
        throw new AssertionError("the result was " + Long.toHexString(checksum) + ", and is now " + Long.toHexString(result));
      }
    }
  }
}
