import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;

/** A request to /front leads to one to /back, from another thread. The agent must see them as one trace. */
public class Main {
    static String fetch(URI address) throws IOException {
        try (var input = address.toURL().openStream()) {
            return new String(input.readAllBytes());
        }
    }

    static void serve(HttpServer server, String path, java.util.concurrent.Callable<String> answer) {
        server.createContext(path, exchange -> {
            try (exchange) {
                byte[] body = (answer.call() + " " + exchange.getRequestHeaders().containsKey("traceparent")).getBytes();
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            } catch (Exception failure) {
                throw new IOException(failure);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        URI base = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        // Closing the pools waits for the server's spans to end.
        try (var handlers = Executors.newCachedThreadPool(); var helpers = Executors.newFixedThreadPool(1);
                var client = HttpClient.newHttpClient()) {
            server.setExecutor(handlers);
            serve(server, "/back", () -> "back");
            serve(server, "/front", () -> helpers.submit(() -> fetch(base.resolve("/back"))).get() + " front");
            server.start();
            System.gc();
            for (int i = 0; i < 3; i++) {
                System.out.println(client.send(HttpRequest.newBuilder(base.resolve("/front")).build(), HttpResponse.BodyHandlers.ofString()).body());
            }
            server.stop(0);
        }
        // The agent reports the JVM's gauges only while the program runs.
        for (String metric : List.of("jvm.gc.duration", "jvm.memory.used_after_last_gc")) {
            for (int i = 0; i < 600 && !Files.readString(Path.of("log")).contains(metric); i++) Thread.sleep(100);
        }
    }
}
