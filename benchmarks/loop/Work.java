/** One iteration of an application or a kernel. It returns the same checksum each time. */
public interface Work {
  long run() throws Exception;

  /** Adds a value to a checksum. */
  static long mix(long sum, long value) {
    return sum * 1_000_003 + value;
  }
}
