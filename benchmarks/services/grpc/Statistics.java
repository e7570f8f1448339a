import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.epoll.Epoll;
import java.net.InetSocketAddress;

/** Sums up numbers over gRPC. Its messages are protobuf's own types, so nothing has to be generated. */
public class Statistics {
  static final MethodDescriptor<ListValue, Struct> SUMMARY = method("Summary", MethodType.UNARY);
  static final MethodDescriptor<ListValue, Struct> RUNNING = method("Running", MethodType.SERVER_STREAMING);

  public static void main(String[] args) throws Exception {
    // gRPC takes the native transport if there is one, and would otherwise go on without it.
    Epoll.ensureAvailability();
    NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])))
        .addService(ServerServiceDefinition.builder("Statistics")
            .addMethod(SUMMARY, ServerCalls.asyncUnaryCall((numbers, out) -> answer(numbers, false, out)))
            .addMethod(RUNNING, ServerCalls.asyncServerStreamingCall((numbers, out) -> answer(numbers, true, out)))
            .build())
        .build()
        .start()
        .awaitTermination();
  }

  private static void answer(ListValue numbers, boolean afterEach, StreamObserver<Struct> out) {
    int count = 0;
    double sum = 0;
    for (Value number : numbers.getValuesList()) {
      if (!number.hasNumberValue()) {
        out.onError(Status.INVALID_ARGUMENT.withDescription(number.getKindCase() + " is no number").asException());
        return;
      }
      count++;
      sum += number.getNumberValue();
      if (afterEach) out.onNext(summary(count, sum));
    }
    if (!afterEach) out.onNext(summary(count, sum));
    out.onCompleted();
  }

  static Struct summary(int count, double sum) {
    return Struct.newBuilder().putFields("count", value(count)).putFields("sum", value(sum)).build();
  }

  static Value value(double number) {
    return Value.newBuilder().setNumberValue(number).build();
  }

  private static MethodDescriptor<ListValue, Struct> method(String name, MethodType type) {
    return MethodDescriptor.newBuilder(
            ProtoUtils.marshaller(ListValue.getDefaultInstance()), ProtoUtils.marshaller(Struct.getDefaultInstance()))
        .setFullMethodName("Statistics/" + name)
        .setType(type)
        .build();
  }
}
