import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints what would give an archive away. Its argument says which kind of thing. */
public class Witness {
    enum Suit { CLUBS, DIAMONDS, HEARTS { }, SPADES }

    record Card(Suit suit, int rank, String back) {}

    /** Each is work that an archive can save. */
    static List<Callable<Object>> steps() {
        return List.of(
                () -> "rank " + System.getProperty("absent") + 1.5f + 'c' + Suit.values().length,
                () -> new Card(Suit.HEARTS, 1, "red").toString() + new Card(Suit.CLUBS, 2, "").hashCode(),
                () -> switch ((Object) Suit.SPADES) { case Card card -> 1; case Suit suit -> 2; default -> 3; },
                () -> Stream.of("a", "bb").sorted(Comparator.comparing(String::length).reversed())
                        .collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting())),
                () -> MethodHandles.lookup().findVirtual(Card.class, "rank", MethodType.methodType(int.class))
                        .asType(MethodType.genericMethodType(1)).type(),
                () -> Card.class.getDeclaredMethod("back").invoke(new Card(null, 0, "blue")),
                () -> ((Comparable<?>) Proxy.newProxyInstance(Witness.class.getClassLoader(),
                        new Class<?>[] {Comparable.class}, (self, method, arguments) -> 4)).compareTo(null),
                () -> java.sql.Date.valueOf("2020-02-02").toLocalDate(),
                () -> "a1".replaceAll("\\d", "%d").formatted(5));
    }

    static void printPackages() {
        var names = new TreeSet<String>();
        for (Package each : Package.getPackages()) names.add(each.getName());
        System.out.println(String.join("\n", names));
    }

    static void printHashes() throws Exception {
        for (Callable<Object> step : steps()) {
            System.out.println(List.of(step.call(), new Object().hashCode(), step, step.getClass().hashCode()));
        }
        System.out.println(new HashSet<>(Arrays.asList(Suit.values())));
        System.out.println(new HashSet<>(Arrays.asList(TimeUnit.values())));
        System.out.println(new HashSet<>(List.of(String.class, Card.class, int[].class, Function.class, java.sql.Date.class)));
        var other = new FutureTask<>(() -> new Object().hashCode());
        new Thread(other).start();
        System.out.println(other.get());
    }

    static void setProperties() throws Exception {
        System.setProperty("java.util.Arrays.useLegacyMergeSort", "true");
        System.setProperty("jdk.internal.lambda.disableEagerInitialization", "true");
        for (Callable<Object> step : steps()) step.call();
        Runnable own = () -> {};
        System.out.println(own.getClass().getDeclaredFields().length);
        System.out.println(Function.identity().getClass().getDeclaredFields().length);
        // TimSort would complain of this comparator.
        Random random = new Random(1);
        Arrays.sort(new Object[2000], (a, b) -> random.nextInt(3) - 1);
    }

    /** How often each name stands in a heap dump as that of a loaded class. */
    static void countInDump(String... names) throws Exception {
        Path file = Path.of("heap.hprof");
        ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), true);
        var dump = java.nio.ByteBuffer.wrap(Files.readAllBytes(file));
        Files.delete(file);
        var texts = new TreeMap<Long, String>();
        var classes = new ArrayList<String>();
        for (int at = 31; at < dump.limit(); at += 9 + dump.getInt(at + 5)) {
            if (dump.get(at) == 1) texts.put(dump.getLong(at + 9), new String(dump.array(), at + 17, dump.getInt(at + 5) - 8));
            if (dump.get(at) == 2) classes.add(texts.get(dump.getLong(at + 25)));
        }
        for (String name : names) System.out.println(name + " " + java.util.Collections.frequency(classes, name));
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "packages" -> {
                printPackages();
                for (Callable<Object> step : steps()) {
                    step.call();
                    printPackages();
                }
            }
            case "hashes" -> printHashes();
            case "properties" -> setProperties();
            case "providers" -> ServiceLoader.load(Provider.class).stream().forEach(each -> System.out.println(each.type()));
            default -> {
                steps().get(1).call();
                countInDump("Witness", "Witness$Card", "java/sql/Date", "Training");
                steps().get(7).call();
            }
        }
    }
}
