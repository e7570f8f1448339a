import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.Success$;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerExecutorRemoved;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/** Writes two Parquet tables and queries them; then again, while one executor is killed. */
public class Queries {
    static final String SALES = """
            SELECT id, pmod(xxhash64(id, 1), 100000) AS customer, pmod(hash(id, 2), 1000) AS item,
                   CAST(pmod(hash(id, 3), 100000) / 100 AS DECIMAL(9, 2)) AS price,
                   date_add(DATE '2020-01-01', pmod(hash(id, 4), 1461)) AS day
            FROM range(0, 2000000, 1, 4)""";
    static final String CUSTOMERS = """
            SELECT id AS customer, concat('region ', pmod(hash(id), 5)) AS region, md5(CAST(id AS STRING)) AS name
            FROM range(0, 100000, 1, 2)""";
    static final List<String> QUERIES = List.of(
            """
            SELECT year(day) AS year, count(*), sum(price), count(DISTINCT item), max(price)
            FROM sales GROUP BY year ORDER BY year""",
            """
            SELECT /*+ MERGE(customers) */ region, count(*), sum(price), min(name)
            FROM sales JOIN customers USING (customer) GROUP BY region ORDER BY region""",
            """
            SELECT place, sum(price), sum(id) FROM (
              SELECT id, price, row_number() OVER (PARTITION BY item ORDER BY price DESC, id) AS place FROM sales)
            WHERE place <= 3 GROUP BY place ORDER BY place""",
            """
            SELECT upper(regexp_extract(name, '[a-f]{2}', 0)) AS letters, count(*) AS n, bit_xor(xxhash64(name, day))
            FROM sales JOIN customers USING (customer) WHERE item < 200
            GROUP BY letters ORDER BY n DESC, letters LIMIT 3""");

    /** Kills an executor once it has written a shuffle's output, which is then lost and must be made again. */
    static class Killer extends SparkListener {
        final Map<String, Long> processes;
        final AtomicBoolean hasKilled = new AtomicBoolean();
        final AtomicInteger removed = new AtomicInteger();

        Killer(Map<String, Long> processes) {
            this.processes = processes;
        }

        @Override
        public void onTaskEnd(SparkListenerTaskEnd task) {
            if (task.reason() == Success$.MODULE$ && task.taskType().equals("ShuffleMapTask") && !hasKilled.getAndSet(true)) {
                ProcessHandle.of(processes.get(task.taskInfo().executorId())).orElseThrow().destroyForcibly();
            }
        }

        @Override
        public void onExecutorRemoved(SparkListenerExecutorRemoved executor) {
            removed.incrementAndGet();
        }
    }

    static String answers(SparkSession spark) {
        var text = new StringBuilder();
        for (String query : QUERIES) {
            spark.sql(query).collectAsList().forEach(row -> text.append(row).append('\n'));
        }
        // A shuffle of objects, through Java's serialisation.
        var lengths = spark.table("customers").javaRDD()
                .flatMap(row -> List.of(row.getString(2).split("[0-3]+")).iterator())
                .mapToPair(word -> new Tuple2<>(word, 1))
                .reduceByKey(Integer::sum, 4)
                .mapToPair(word -> new Tuple2<>(Math.min(word._1().length(), 8), word._2()))
                .reduceByKey(Integer::sum, 2);
        return text.append(new TreeMap<>(lengths.collectAsMap())).toString();
    }

    /** The process of each executor, all of which must run on the driver's VM. */
    static Map<String, Long> executors(JavaSparkContext context) {
        String home = System.getProperty("java.home");
        var found = new TreeMap<String, Long>();
        while (found.size() < 2) {
            found.putAll(context.parallelize(List.of(1, 2, 3, 4), 4).mapToPair(each -> {
                if (!System.getProperty("java.home").equals(home)) throw new AssertionError("another VM");
                return new Tuple2<>(org.apache.spark.SparkEnv.get().executorId(), ProcessHandle.current().pid());
            }).collectAsMap());
        }
        return found;
    }

    public static void main(String[] args) throws Exception {
        SparkSession spark = SparkSession.builder()
                .config("spark.ui.enabled", false)
                .config("spark.sql.shuffle.partitions", 8)
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.scheduler.minRegisteredResourcesRatio", 1.0)
                .getOrCreate();
        var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        Map<String, Long> processes = executors(context);

        long start = System.nanoTime();
        for (var table : new TreeMap<>(Map.of("sales", SALES, "customers", CUSTOMERS)).entrySet()) {
            String folder = Path.of(table.getKey()).toAbsolutePath().toString();
            spark.sql(table.getValue()).write().mode("overwrite").parquet(folder);
            spark.read().parquet(folder).createTempView(table.getKey());
        }
        String answers = answers(spark);
        long middle = System.nanoTime();
        System.out.println(answers);

        var killer = new Killer(processes);
        spark.sparkContext().listenerBus().waitUntilEmpty();
        spark.sparkContext().addSparkListener(killer);
        System.out.println("the same with an executor killed: " + answers(spark).equals(answers));
        long end = System.nanoTime();
        spark.sparkContext().listenerBus().waitUntilEmpty();
        System.out.println("executors lost: " + killer.removed);
        Files.writeString(Path.of("times"), (middle - start) / 1000 + " " + (end - middle) / 1000 + "\n");
        spark.stop();
    }
}
