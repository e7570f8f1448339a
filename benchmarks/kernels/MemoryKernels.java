import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;

/** Buffers, segments, and views of arrays of bytes. */
final class MemoryKernels {
  private static final int N = 4099;
  private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final MemoryLayout TRADE =
      MemoryLayout.structLayout(JAVA_DOUBLE.withName("price"), JAVA_INT.withName("shares"), JAVA_INT.withName("venue"));
  private static final VarHandle PRICE = TRADE.arrayElementVarHandle(groupElement("price"));
  private static final VarHandle SHARES = TRADE.arrayElementVarHandle(groupElement("shares"));

  /** Records in network order, each with a length and a payload. */
  static Work directRecords() {
    var buffer = ByteBuffer.allocateDirect(64 * 1024);
    byte[] payload = Inputs.bytes(40);
    return () -> {
      buffer.clear();
      for (int i = 0; i < 1000; i++) {
        int length = i % payload.length;
        buffer.putLong(1_000_000L + i).putShort((short) (i % 7)).putInt(length).put(payload, 0, length);
      }
      buffer.flip();
      long sum = 0;
      while (buffer.hasRemaining()) {
        sum += buffer.getLong() * buffer.getShort();
        int length = buffer.getInt();
        buffer.position(buffer.position() + length);
      }
      return sum;
    };
  }

  /** Turns a column from one byte order to the other, and sums it through a view. */
  static Work byteOrder() {
    var big = ByteBuffer.wrap(Inputs.bytes(4 * N));
    var little = ByteBuffer.allocateDirect(4 * N).order(ByteOrder.LITTLE_ENDIAN);
    return () -> {
      for (int at = 0; at < big.limit(); at += Integer.BYTES) little.putInt(at, big.getInt(at));
      IntBuffer column = little.asIntBuffer();
      long sum = 0;
      for (int i = 0; i < column.limit(); i++) sum += column.get(i);
      return sum;
    };
  }

  /** Masks a frame eight bytes at a time, as a WebSocket does, and then sums its words. */
  static Work byteArrayViews() {
    byte[] frame = Inputs.bytes(4 * N);
    var masked = new byte[frame.length];
    return () -> {
      long mask = 0x1b2c3d4e1b2c3d4eL;
      int at = 0;
      for (; at + Long.BYTES <= frame.length; at += Long.BYTES) LONGS.set(masked, at, (long) LONGS.get(frame, at) ^ mask);
      for (; at < frame.length; at++) masked[at] = (byte) (frame[at] ^ mask >> 8 * at);
      int sum = 0;
      for (int i = 0; i < masked.length / Integer.BYTES; i++) sum += (int) INTS.get(masked, i * Integer.BYTES);
      return sum;
    };
  }

  /** An array of structures, in memory that any thread may close. */
  static Work sharedStructs() {
    MemorySegment trades = Arena.ofShared().allocate(TRADE, 2000);
    return () -> {
      long count = trades.byteSize() / TRADE.byteSize();
      for (long i = 0; i < count; i++) {
        PRICE.set(trades, 0L, i, 100 + i * 0.25);
        SHARES.set(trades, 0L, i, (int) (i & 63));
      }
      double value = 0;
      for (long i = 0; i < count; i++) value += (double) PRICE.get(trades, 0L, i) * (int) SHARES.get(trades, 0L, i);
      return (long) value;
    };
  }

  /** One method serves segments on and off the heap. */
  static Work eitherSegment() {
    var values = new float[N];
    for (int i = 0; i < N; i++) values[i] = i % 31;
    var onHeap = MemorySegment.ofArray(values);
    MemorySegment offHeap = Arena.ofConfined().allocate(JAVA_FLOAT, N);
    return () -> {
      scale(onHeap, offHeap, 4);
      float seen = offHeap.getAtIndex(JAVA_FLOAT, 30);
      scale(offHeap, onHeap, 0.25f);
      return (long) (seen + values[N - 1]);
    };
  }

  private static void scale(MemorySegment from, MemorySegment to, float factor) {
    for (long at = 0; at < from.byteSize(); at += Float.BYTES) to.set(JAVA_FLOAT, at, from.get(JAVA_FLOAT, at) * factor);
  }

  /** Gathers short values from a page into another, and then copies that to the heap. */
  static Work shortCopies() {
    var arena = Arena.ofConfined();
    MemorySegment page = arena.allocateFrom(JAVA_BYTE, Inputs.bytes(16 * 1024));
    MemorySegment gathered = arena.allocate(64 * 1024);
    int[] starts = Inputs.ints(1000, 16 * 1000);
    var result = new long[64];
    return () -> {
      long end = 0;
      for (int start : starts) {
        int length = 4 + start % 60;
        MemorySegment.copy(page, start, gathered, end, length);
        end += length;
      }
      MemorySegment.copy(gathered, JAVA_LONG, 0, result, 0, result.length);
      return result[63] + gathered.get(JAVA_LONG_UNALIGNED, end - Long.BYTES);
    };
  }

  /** Decodes numbers of seven bits a byte. */
  static Work variableInts() {
    var buffer = ByteBuffer.allocateDirect(5 * N);
    for (int value : Inputs.ints(N, 1 << 20)) {
      for (value >>= value % 16; value > 0x7f; value >>>= 7) buffer.put((byte) (value | 0x80));
      buffer.put((byte) value);
    }
    buffer.flip();
    return () -> {
      long sum = 0;
      for (buffer.rewind(); buffer.hasRemaining(); ) {
        int value = 0;
        byte next;
        int shift = 0;
        do {
          next = buffer.get();
          value |= (next & 0x7f) << shift;
          shift += 7;
        } while (next < 0);
        sum += value;
      }
      return sum;
    };
  }
}
