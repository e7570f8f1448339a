// Sends readings through chains of Reactor's operators on one thread: mapping, grouping, windows,
// zipping, back pressure, contexts and recovery from errors.

import java.util.List;
import java.util.TreeMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

public class Main {
  record Reading(String sensor, int value) {}

  static Work work() {
    List<String> sensors = List.of(Inputs.words(15, 8000));
    Flux<Reading> readings =
        Flux.fromIterable(sensors).index((i, sensor) -> new Reading(sensor, (int) (i * 7919 % 1000)));
    Mono<Integer> totals =
        readings
            .flatMap(Main::calibrate)
            .groupBy(reading -> reading.sensor().charAt(0))
            .flatMap(group -> group.map(Reading::value).reduce(Integer::sum).map(sum -> new Reading("" + group.key(), sum)))
            .collectMap(Reading::sensor, Reading::value, TreeMap::new)
            .map(Object::hashCode)
            .contextWrite(Context.of("offset", 3));
    Mono<Long> peaks =
        readings
            .map(Reading::value)
            .window(16)
            .concatMap(window -> window.reduce(Math::max))
            .distinctUntilChanged()
            .scan(0L, Work::mix)
            .last();
    Mono<Long> rises =
        Flux.zip(readings.hide(), readings.skip(1), (a, b) -> b.value() - a.value() + b.sensor().length())
            .limitRate(64)
            .buffer(5, 2)
            .flatMapIterable(batch -> batch)
            .filter(rise -> rise % 3 != 0)
            .publish(shared -> Flux.merge(shared.take(500), shared.map(Math::abs)))
            .reduce(0L, Long::sum);
    return () -> Mono.zip(totals, peaks, rises).block().toList().hashCode();
  }

  private static Mono<Reading> calibrate(Reading reading) {
    return Mono.deferContextual(context -> Mono.just(reading.value() + context.<Integer>get("offset")))
        .filter(value -> value % 10 != 0)
        .flatMap(value -> value > 995 ? Mono.<Integer>error(new IllegalStateException("too high")) : Mono.just(value))
        .onErrorReturn(995)
        .switchIfEmpty(Mono.fromSupplier(() -> reading.sensor().length()))
        .map(value -> new Reading(reading.sensor(), value));
  }
}
