import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * Loads a server on the loopback address with the requests of the class Load, a Service.
 *
 * <p>It reads a command from each line, and ends each reply with the line ".". A wrong answer ends it.
 *
 * <pre>
 * port N     a new server is about to listen there
 * greet      tries for its first answer; replies "not yet" if it should be asked again
 * converse   replies with the fixed conversation
 * flood S    for S seconds, each client makes a request as soon as it has its last answer
 * pace S     the same at the service's rate; a response time counts from when the request was due
 * leave      disconnects
 * </pre>
 */
public class Generator {
  private static final int CLIENTS = 8;

  private final List<Service.Client> clients = new ArrayList<>();
  private final int[] requestsMade = new int[CLIENTS];
  private final int port;
  private final Service service;

  private Generator(int port) throws ReflectiveOperationException {
    this.port = port;
    service = (Service) Class.forName("Load").getConstructor(int.class).newInstance(port);
  }

  public static void main(String[] args) {
    PrintStream replies = System.out;
    System.setOut(System.err); // The libraries' logs.
    var commands = new BufferedReader(new InputStreamReader(System.in));
    try {
      Generator generator = null;
      for (String line; (line = commands.readLine()) != null; replies.println(".")) {
        String[] words = line.split(" ");
        switch (words[0]) {
          case "port" -> generator = new Generator(Integer.parseInt(words[1]));
          case "greet" -> replies.println(generator.greet());
          case "converse" -> generator.service.converse(replies::println);
          case "flood", "pace" ->
              replies.println(generator.load(Integer.parseInt(words[1]), words[0].equals("pace")));
          case "leave" -> generator.leave();
          default -> throw new IllegalArgumentException(line);
        }
      }
    } catch (Throwable thrown) {
      for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
        if (!(cause instanceof ExecutionException)) replies.println(cause);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  // A client library is not let near a closed port, since it would back off for long.
  private String greet() throws InterruptedException {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      service.greet();
      return "answered";
    } catch (Exception early) {
      Thread.sleep(10);
      return "not yet: " + early.toString().lines().findFirst().orElseThrow();
    }
  }

  private String load(int seconds, boolean isPaced) throws Exception {
    while (clients.size() < CLIENTS) clients.add(service.connect(clients.size()));
    long gap = isPaced ? 1_000_000_000L / service.rate() : 0;
    long start = System.nanoTime();
    long end = start + seconds * 1_000_000_000L;
    var tasks = new ArrayList<Callable<LongStream>>();
    for (int i = 0; i < CLIENTS; i++) {
      int client = i;
      tasks.add(() -> requests(client, start + client * gap, CLIENTS * gap, end));
    }
    var all = LongStream.empty();
    try (var threads = Executors.newFixedThreadPool(CLIENTS)) {
      for (var task : threads.invokeAll(tasks)) all = LongStream.concat(all, task.get());
    }
    double elapsed = (System.nanoTime() - start) / 1e9;
    long[] times = all.sorted().toArray();
    double p99 = times[(int) (times.length * 0.99)] / 1e9;
    return times.length + " requests in " + elapsed + " s, p99 " + p99 + " s";
  }

  /** Returns the response times. A server that falls far behind is not sent the rest. */
  private LongStream requests(int client, long due, long gap, long end) throws Exception {
    var times = LongStream.builder();
    long now;
    do {
      while ((now = System.nanoTime()) < due) LockSupport.parkNanos(due - now);
      clients.get(client).request(requestsMade[client]++);
      now = System.nanoTime();
      times.add(now - due);
      due = gap == 0 ? now : due + gap;
    } while (due < end && now < end);
    return times.build();
  }

  private void leave() throws Exception {
    for (Service.Client client : clients) client.close();
    service.close();
  }
}
