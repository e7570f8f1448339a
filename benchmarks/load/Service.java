import java.util.Objects;
import java.util.function.Consumer;

/** The clients' side of a server of benchmarks/services. It is made anew for each of the server's lives. */
public interface Service extends AutoCloseable {
  /** Returns once the server has given one right answer. Until it can, this throws an Exception. */
  void greet() throws Exception;

  /** Has a fixed conversation, whose lines are the file `expected`. It may leave data for the clients. */
  void converse(Consumer<String> say) throws Exception;

  /** Makes one of the clients, which are numbered from 0 and each have a thread. */
  Client connect(int number) throws Exception;

  /** Requests a second, for the 99th percentile: a rate that any VM sustains with ease. */
  int rate();

  @Override
  default void close() throws Exception {}

  interface Client extends AutoCloseable {
    /** Makes this client's request of that number, and checks the answer. */
    void request(int number) throws Exception;

    @Override
    void close() throws Exception;
  }

  static void expect(Object expected, Object answer) {
    if (!Objects.deepEquals(expected, answer)) {
      throw new AssertionError("the answer is " + answer + ", and should be " + expected);
    }
  }
}
