import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Three calls in four have one answer, and the fourth a stream of eight. */
public record Load(int port) implements Service {
  @Override
  public void greet() {
    try (var caller = connect(0)) {
      Service.expect(Statistics.summary(0, 0), caller.summary(numbers(0, 0)));
    }
  }

  @Override
  public void converse(Consumer<String> say) {
    try (var caller = connect(0)) {
      say.accept(text(caller.summary(numbers(1, 100))));
      say.accept(text(caller.summary(numbers(1, 100_000))));
      ClientCalls.blockingServerStreamingCall(
              caller.channel, Statistics.RUNNING, CallOptions.DEFAULT.withCompression("gzip"), numbers(5, 3))
          .forEachRemaining(summary -> say.accept(text(summary)));
      caller.summary(ListValue.newBuilder().addValues(Value.newBuilder().setStringValue("seven")).build());
    } catch (StatusRuntimeException refusal) {
      say.accept(refusal.getMessage());
    }
  }

  @Override
  public Caller connect(int client) {
    return new Caller(NettyChannelBuilder.forAddress(new InetSocketAddress("127.0.0.1", port)).usePlaintext().build());
  }

  @Override
  public int rate() {
    return 2000;
  }

  public record Caller(ManagedChannel channel) implements Client {
    Struct summary(ListValue numbers) {
      return ClientCalls.blockingUnaryCall(channel, Statistics.SUMMARY, CallOptions.DEFAULT, numbers);
    }

    @Override
    public void request(int number) {
      if (number % 4 != 0) {
        Service.expect(series(number, 50), summary(numbers(number, 50)));
        return;
      }
      var stream =
          ClientCalls.blockingServerStreamingCall(channel, Statistics.RUNNING, CallOptions.DEFAULT, numbers(number, 8));
      for (int count = 1; count <= 8; count++) Service.expect(series(number, count), stream.next());
      Service.expect(false, stream.hasNext());
    }

    @Override
    public void close() {
      channel.shutdownNow();
    }
  }

  private static ListValue numbers(int first, int count) {
    var numbers = ListValue.newBuilder();
    for (int i = 0; i < count; i++) numbers.addValues(Statistics.value(first + i));
    return numbers.build();
  }

  private static Struct series(int first, int count) {
    return Statistics.summary(count, (2.0 * first + count - 1) * count / 2);
  }

  private static String text(Struct summary) {
    return summary.getFieldsOrThrow("count").getNumberValue() + " " + summary.getFieldsOrThrow("sum").getNumberValue();
  }
}
