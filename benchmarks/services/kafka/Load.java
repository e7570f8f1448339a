import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A request is ten records, which a client produces to its own partition and then consumes. */
public record Load(int port) implements Service {
  private static final int RECORDS = 10;

  @Override
  public void greet() throws Exception {
    try (var admin = Admin.create(settings())) {
      Service.expect("5L6g3nShT-eMCtK--X86sw", admin.describeCluster().clusterId().get());
    }
  }

  @Override
  public void converse(Consumer<String> say) throws Exception {
    try (var admin = Admin.create(settings())) {
      admin.createTopics(List.of(new NewTopic("talk", 1, (short) 1), new NewTopic("load", 8, (short) 1))).all().get();
    }
    // The broker decompresses each batch to check it, through three native libraries and the JDK's.
    for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
      try (var producer = producer("compression.type", codec)) {
        say.accept("offset " + producer.send(new ProducerRecord<>("talk", "by " + codec)).get().offset());
      }
    }
    try (var producer = producer("transactional.id", "talker")) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("talk", "aborted")).get();
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>("talk", "committed"));
      producer.commitTransaction();
    }
    try (var consumer =
        consumer("group.id", "listeners", "isolation.level", "read_committed", "auto.offset.reset", "earliest")) {
      consumer.subscribe(List.of("talk"));
      take(consumer, 5).forEach(say);
      consumer.commitSync();
    }
  }

  @Override
  public Client connect(int client) {
    var producer = producer("linger.ms", "0");
    var consumer = consumer("fetch.max.wait.ms", "100");
    consumer.assign(List.of(new TopicPartition("load", client)));
    consumer.seekToBeginning(List.of());
    return new Client() {
      @Override
      public void request(int number) {
        var values = new ArrayList<String>();
        for (int i = 0; i < RECORDS; i++) {
          values.add(("record " + i + " of request " + number + "; ").repeat(4));
          producer.send(new ProducerRecord<>("load", client, "key " + i, values.getLast()));
        }
        Service.expect(values, take(consumer, RECORDS));
      }

      @Override
      public void close() {
        producer.close();
        consumer.close();
      }
    };
  }

  @Override
  public int rate() {
    return 400;
  }

  private static List<String> take(KafkaConsumer<String, String> consumer, int count) {
    var values = new ArrayList<String>();
    for (int seconds = 0; values.size() < count && seconds < 120 + count; seconds++) {
      consumer.poll(Duration.ofSeconds(1)).forEach(record -> values.add(record.value()));
    }
    return values;
  }

  private KafkaProducer<String, String> producer(String... more) {
    return new KafkaProducer<>(settings(more), new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer(String... more) {
    return new KafkaConsumer<>(settings(more), new StringDeserializer(), new StringDeserializer());
  }

  private Map<String, Object> settings(String... more) {
    var settings = new HashMap<String, Object>(Map.of(
        "bootstrap.servers", "127.0.0.1:" + port,
        "enable.metrics.push", "false",
        "retry.backoff.ms", "10",
        "reconnect.backoff.ms", "10"));
    for (int i = 0; i < more.length; i += 2) settings.put(more[i], more[i + 1]);
    return settings;
  }
}
