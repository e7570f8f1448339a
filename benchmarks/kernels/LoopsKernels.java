import java.util.Arrays;
import java.util.Random;

/** Loops over arrays, in the shapes that programs give them. */
final class LoopsKernels {
  private static final int N = 4099;

  /** A column's rows are numbered with longs, although one batch of them fits in an array. */
  static Work longCounter() {
    int[] batch = Inputs.ints(N, 1000);
    long[] rows = {5_000_000_000L, 5_000_000_000L + N};
    return () -> sumRows(batch, rows[0], rows[1]);
  }

  private static long sumRows(int[] batch, long firstRow, long endRow) {
    long sum = 0;
    for (long row = firstRow; row < endRow; row++) sum += batch[(int) (row - firstRow)];
    return sum;
  }

  /** Complex numbers, each a real part followed by an imaginary one. */
  static Work scaledIndex() {
    double[] signal = new Random(1).doubles(2 * 1025, -1, 1).toArray();
    var power = new double[signal.length / 2];
    return () -> {
      for (int i = 0; i < power.length; i++) {
        power[i] = signal[2 * i] * signal[2 * i] + signal[2 * i + 1] * signal[2 * i + 1];
      }
      return Double.doubleToLongBits(power[7] + power[power.length - 1]);
    };
  }

  /** One channel of interleaved sound. */
  static Work variableStride() {
    var samples = new short[3 * N];
    int[] noise = Inputs.ints(samples.length, 1 << 16);
    for (int i = 0; i < samples.length; i++) samples[i] = (short) noise[i];
    return () -> {
      long sum = 0;
      for (int channels = 2; channels <= 4; channels++) sum = Work.mix(sum, loudness(samples, channels - 1, channels));
      return sum;
    };
  }

  private static int loudness(short[] samples, int channel, int channels) {
    int total = 0;
    for (int i = channel; i < samples.length; i += channels) total += Math.abs(samples[i]);
    return total;
  }

  static Work invariantFlag() {
    int[] values = Inputs.ints(N, 1000);
    var totals = new int[N];
    return () -> {
      long sum = 0;
      for (int pass = 0; pass < 4; pass++) {
        addOrReplace(totals, values, pass > 0);
        sum = Work.mix(sum, totals[pass * 1000]);
      }
      return sum;
    };
  }

  private static void addOrReplace(int[] totals, int[] values, boolean adds) {
    for (int i = 0; i < values.length; i++) {
      if (adds) {
        totals[i] += values[i];
      } else {
        totals[i] = values[i];
      }
    }
  }

  static Work halfBound() {
    int[] values = Inputs.ints(N, 1000);
    return () -> {
      reverse(values, values.length);
      int first = values[0];
      reverse(values, values.length);
      return Work.mix(first, values[0]);
    };
  }

  private static void reverse(int[] values, int n) {
    for (int i = 0; i < n / 2; i++) {
      int kept = values[i];
      values[i] = values[n - 1 - i];
      values[n - 1 - i] = kept;
    }
  }

  /** Columns with a few nulls. */
  static Work conditionalAccess() {
    int[] prices = Inputs.ints(N, 1000);
    var amounts = new int[N];
    var present = new boolean[N];
    for (int i = 0; i < N; i++) {
      amounts[i] = i % 9;
      present[i] = prices[i] % 16 != 0;
    }
    var costs = new int[N];
    return () -> {
      int rows = 0;
      for (int i = 0; i < present.length; i++) {
        if (present[i]) {
          costs[i] = prices[i] * amounts[i];
          rows++;
        }
      }
      return Work.mix(rows, costs[100] + costs[N - 1]);
    };
  }

  /** Keeps the readings that are in range, which follow no pattern. */
  static Work conditionalStore() {
    int[] readings = Inputs.ints(4 * N, 1000);
    var kept = new int[readings.length];
    return () -> {
      for (int i = 0; i < readings.length; i++) {
        if (readings[i] > 200 && readings[i] < 800) kept[i] = readings[i];
      }
      return kept[100] + kept[N];
    };
  }

  /** Loops that are known to have an iteration, upwards and downwards. */
  static Work testedLast() {
    int[] values = Inputs.ints(N, 1000);
    var scaled = new int[N];
    return () -> {
      int i = 0;
      do {
        scaled[i] = 3 * values[i];
      } while (++i < values.length);
      int sum = 0;
      do {
        sum += scaled[--i];
      } while (i != 0);
      return sum;
    };
  }

  /** Brightens an image, and sums its pixels. */
  static Work mixedWidths() {
    byte[] pixels = Inputs.bytes(2 * N);
    var brighter = new byte[pixels.length];
    return () -> {
      for (int i = 0; i < pixels.length; i++) brighter[i] = (byte) Math.min(255, (pixels[i] & 0xff) * 300 >> 8);
      long sum = 0;
      for (byte pixel : brighter) sum += pixel & 0xff;
      return sum;
    };
  }

  /** Sums that must not overflow unnoticed, as in SQL. */
  static Work exactSums() {
    int[] lengths = Inputs.ints(N, 1000);
    long[] cents = new Random(2).longs(N, -1_000_000, 1_000_000).toArray();
    var offsets = new int[N + 1];
    return () -> {
      for (int i = 0; i < lengths.length; i++) offsets[i + 1] = Math.addExact(offsets[i], lengths[i]);
      long balance = 0;
      for (int i = 0; i < cents.length; i++) balance = Math.addExact(balance, Math.multiplyExact(cents[i], lengths[i]));
      return Work.mix(balance, offsets[N]);
    };
  }

  /** Finds the ends of lines. */
  static Work searchWithBreak() {
    var lines = new StringBuilder();
    for (int i = 0; i < 100; i++) lines.append(Inputs.sentence(i, 4 + i % 30)).append('\n');
    char[] text = lines.toString().toCharArray();
    return () -> {
      long sum = 0;
      for (int start = 0, end; start < text.length; start = end + 1) {
        for (end = start; end < text.length; end++) {
          if (text[end] == '\n') break;
        }
        sum = Work.mix(sum, end - start);
      }
      return sum;
    };
  }

  static Work histogram() {
    byte[] bytes = Inputs.bytes(2 * N);
    var counts = new int[256];
    return () -> {
      Arrays.fill(counts, 0);
      for (byte value : bytes) counts[value & 0xff]++;
      return Arrays.hashCode(counts);
    };
  }

  /** Makes room in the middle of an array, from its end downwards, and takes the room away again. */
  static Work downwards() {
    long[] keys = new Random(3).longs(N).toArray();
    return () -> {
      long last = keys[keys.length - 1];
      for (int i = keys.length - 1; i > 10; i--) keys[i] = keys[i - 1] + 1;
      long seen = keys[2000];
      for (int i = 10; i < keys.length - 1; i++) keys[i] = keys[i + 1] - 1;
      keys[keys.length - 1] = last;
      return seen;
    };
  }
}
