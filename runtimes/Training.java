import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides what the base archive holds. It is run from a jar when a runtime is built, and whatever
 * it loads and links is there for every program's first run. So it does what most programs do.
 * Given an argument it only prints that, which shows what every start executes. Given --repeat it
 * does the commonest things until they are compiled.
 */
public class Training {
    sealed interface Shape permits Circle, Label {}

    record Circle(double radius, int layer) implements Shape {}

    record Label(String text, long id) implements Shape {}

    static String concatenation(String text, int number, long wide, Object object) {
        return (text + number) + (text + ":" + text) + (number + "/" + wide) + (object + "!")
                + text + ' ' + 1.5 * number + object + (number > 0);
    }

    static String patterns(Shape shape) {
        return switch (shape) {
            case Circle(double radius, int layer) -> shape + " " + shape.hashCode();
            case Label label -> label + " " + label.equals(new Label("", 0));
        };
    }

    static Object lambdas(String text, int number) {
        Supplier<String> one = () -> text;
        Supplier<String> two = () -> one.get() + text;
        Supplier<String> mixed = () -> text.repeat(number);
        BiFunction<String, String, String> reference = String::concat;
        return Optional.of(two.get()).map(s -> reference.apply(s, mixed.get())).orElseThrow();
    }

    static Object collections() {
        var words = new ArrayList<>(List.of("one two three four".split("\\s+")));
        words.sort(Comparator.comparing(String::length).thenComparing(Comparator.reverseOrder()));
        var byLength = words.stream().filter(word -> !word.isEmpty())
                .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.toList()));
        return List.of(new LinkedHashMap<>(byLength), new HashSet<>(words), new ArrayDeque<>(words),
                Map.of(1, IntStream.range(0, 9).map(i -> i * i).sum()),
                Arrays.stream(new String[] {"a"}).map(String::toUpperCase).toList(),
                words.stream().sorted().collect(Collectors.joining(",")));
    }

    static Object files(Path jar) throws IOException {
        try (var manifest = ClassLoader.getSystemResourceAsStream("META-INF/MANIFEST.MF");
                var reader = new BufferedReader(new InputStreamReader(manifest))) {
            return reader.readLine() + Files.readAllBytes(jar).length + Files.isDirectory(jar);
        }
    }

    static Object threads() throws Exception {
        try (var pool = Executors.newFixedThreadPool(1)) {
            return pool.submit(() -> Training.class.getDeclaredMethod("collections").invoke(null)).get();
        }
    }

    static Object frameworks() throws Exception {
        var found = new ArrayList<Object>();
        for (var method : Map.class.getMethods()) found.add(method.toGenericString());
        found.add(Supplier.class.getAnnotation(FunctionalInterface.class).toString());
        found.add(MessageDigest.getInstance("SHA-256").digest(UUID.randomUUID().toString().getBytes()));
        found.add(DateTimeFormatter.ISO_INSTANT.format(Instant.now().plus(Duration.ofSeconds(1))));
        found.add(ServiceLoader.load(Runnable.class).stream().count());
        try (var timer = Executors.newScheduledThreadPool(1);
                var selector = Selector.open();
                var channel = ServerSocketChannel.open()) {
            channel.configureBlocking(false).register(selector, 0);
            found.add(CompletableFuture.supplyAsync(selector::wakeup, timer).thenApply(Selector::keys).get());
        }
        return found;
    }

    static class Repetition {
        static void run() throws Exception {
            Path jar = Path.of(System.getProperty("java.class.path"));
            var sizes = new HashMap<String, Integer>();
            for (int i = 0; i < 600; i++) {
                String text = concatenation("text", i, i, "é");
                sizes.merge(text.substring(i % 9).trim().replace('.', '/'), text.indexOf('!'), Integer::sum);
                var bytes = new StringBuilder().append(i).append(text).toString().getBytes(StandardCharsets.UTF_8);
                if (new String(bytes, StandardCharsets.UTF_8).startsWith(text)) sizes.remove(text);
                collections();
                files(jar);
            }
            for (int i = 0; i < 300; i++) {
                try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
                    loader.loadClass("Training$Circle");
                    // Each copy of the class has to make its lambdas' classes again.
                    var lambdas = loader.loadClass("Training").getDeclaredMethod("lambdas", String.class, int.class);
                    lambdas.setAccessible(true);
                    lambdas.invoke(null, "text", 2);
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0 && args[0].equals("--repeat")) {
            Repetition.run();
            return;
        }
        if (args.length > 0) {
            System.out.println(args[0]);
            return;
        }
        System.out.println(concatenation("text", args.length, 2, args));
        System.out.println(patterns(new Circle(1, 2)) + patterns(new Label("label", 3)));
        System.out.printf("%s %5d %.2f%n", lambdas("text", 2), 1, 2.0);
        System.out.println(threads());
        System.out.println(frameworks());
        System.out.println(files(Path.of(System.getProperty("java.class.path"))));
        new IllegalStateException(new IOException("cause")).printStackTrace(System.out);
        System.exit(0);
    }
}
