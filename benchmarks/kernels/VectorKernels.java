import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** The Vector API, whose module only these kernels are given. */
final class VectorKernels {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_256;
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_256;
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
  private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_256;
  private static final VectorShuffle<Byte> SWAP_RED_AND_BLUE = VectorShuffle.fromOp(BYTES, i -> i % 2 == 0 ? i ^ 2 : i);

  static Work vectorDotProduct() {
    var left = new float[1024];
    var right = new float[1024];
    for (int i = 0; i < left.length; i++) { // Small integers, so that the order of a sum does not matter.
      left[i] = i % 13;
      right[i] = i % 7 - 3;
    }
    return () -> {
      var sum = FloatVector.zero(SPECIES);
      for (int i = 0; i < left.length; i += SPECIES.length()) {
        sum = FloatVector.fromArray(SPECIES, left, i).fma(FloatVector.fromArray(SPECIES, right, i), sum);
      }
      return (long) sum.reduceLanes(VectorOperators.ADD);
    };
  }

  /** The similarity of two quantised embeddings. */
  static Work byteDotProduct() {
    byte[] left = Inputs.bytes(1536);
    byte[] right = Arrays.copyOfRange(Inputs.bytes(2000), 100, 100 + left.length);
    return () -> {
      var sum = IntVector.zero(INTS);
      for (int i = 0; i < left.length; i += ByteVector.SPECIES_64.length()) {
        var a = ByteVector.fromArray(ByteVector.SPECIES_64, left, i).convertShape(VectorOperators.B2S, ShortVector.SPECIES_128, 0);
        var b = ByteVector.fromArray(ByteVector.SPECIES_64, right, i).convertShape(VectorOperators.B2S, ShortVector.SPECIES_128, 0);
        sum = sum.add(a.mul(b).convertShape(VectorOperators.S2I, INTS, 0));
      }
      return sum.reduceLanes(VectorOperators.ADD);
    };
  }

  /** Rows of many lengths, each of which ends with a masked step. */
  static Work maskedTail() {
    var rows = new float[64][];
    Arrays.setAll(rows, length -> floats(5 + length));
    var scaled = new float[80];
    return () -> {
      long sum = 0;
      for (float[] row : rows) {
        int i = 0;
        for (; i < SPECIES.loopBound(row.length); i += SPECIES.length()) {
          FloatVector.fromArray(SPECIES, row, i).mul(3).add(1).intoArray(scaled, i);
        }
        VectorMask<Float> rest = SPECIES.indexInRange(i, row.length);
        FloatVector.fromArray(SPECIES, row, i, rest).mul(3).add(1).intoArray(scaled, i, rest);
        sum += (long) scaled[row.length - 1];
      }
      return sum;
    };
  }

  /** Counts a text's separators, and sums where the first of each block is. */
  static Work compareAndCount() {
    byte[] text = Inputs.sentence(1, 2000).replace("a ", "a\n").getBytes(StandardCharsets.UTF_8);
    return () -> {
      int separators = 0;
      long places = 0;
      for (int i = 0; i < BYTES.loopBound(text.length); i += BYTES.length()) {
        var block = ByteVector.fromArray(BYTES, text, i);
        VectorMask<Byte> newlines = block.eq((byte) '\n');
        separators += newlines.or(block.eq((byte) ' ')).trueCount();
        if (newlines.anyTrue()) places += i + newlines.firstTrue();
      }
      return Work.mix(separators, places);
    };
  }

  /** A leaky rectifier with a ceiling. */
  static Work blend() {
    float[] inputs = floats(2048);
    var outputs = new float[inputs.length];
    return () -> {
      for (int i = 0; i < inputs.length; i += SPECIES.length()) {
        var input = FloatVector.fromArray(SPECIES, inputs, i);
        input.blend(input.mul(0.125f), input.lt(0)).min(60).intoArray(outputs, i);
      }
      return (long) (8 * (outputs[1] + outputs[1000] + outputs[2047]));
    };
  }

  /** Pixels from RGBA to BGRA. */
  static Work shuffle() {
    byte[] pixels = Inputs.bytes(8192);
    var swapped = new byte[pixels.length];
    return () -> {
      for (int i = 0; i < pixels.length; i += BYTES.length()) {
        ByteVector.fromArray(BYTES, pixels, i).rearrange(SWAP_RED_AND_BLUE).intoArray(swapped, i);
      }
      return Work.mix(swapped[0], swapped[8190]);
    };
  }

  /** Quantises floats to bytes. */
  static Work conversion() {
    float[] values = floats(2048);
    var quantised = new byte[values.length];
    return () -> {
      for (int i = 0; i < values.length; i += SPECIES.length()) {
        var whole = (IntVector) FloatVector.fromArray(SPECIES, values, i).mul(1.5f).convert(VectorOperators.F2I, 0);
        ((ByteVector) whole.max(-127).min(127).castShape(ByteVector.SPECIES_64, 0)).intoArray(quantised, i);
      }
      return Work.mix(quantised[3], quantised[2047]);
    };
  }

  /** The sum of the values in a range, of a column in native memory. */
  static Work segmentLoads() {
    MemorySegment column = Arena.ofShared().allocateFrom(ValueLayout.JAVA_LONG, new Random(1).longs(2048, 0, 1000).toArray());
    return () -> {
      var sum = LongVector.zero(LONGS);
      for (long at = 0; at < column.byteSize(); at += LONGS.vectorByteSize()) {
        var values = LongVector.fromMemorySegment(LONGS, column, at, ByteOrder.LITTLE_ENDIAN);
        sum = sum.add(values, values.compare(VectorOperators.GE, 100).and(values.lt(900)));
      }
      return sum.reduceLanes(VectorOperators.ADD);
    };
  }

  /** Decodes a column through its dictionary. */
  static Work gather() {
    int[] dictionary = Inputs.ints(256, 1 << 20);
    int[] codes = Inputs.ints(2048, dictionary.length);
    var values = new int[codes.length];
    return () -> {
      for (int i = 0; i < codes.length; i += INTS.length()) IntVector.fromArray(INTS, dictionary, 0, codes, i).intoArray(values, i);
      return Work.mix(values[3], values[2047]);
    };
  }

  /** Filters a column. */
  static Work compress() {
    int[] values = Inputs.ints(2048, 1000);
    var kept = new int[values.length];
    return () -> {
      int count = 0;
      for (int i = 0; i < values.length; i += INTS.length()) {
        var block = IntVector.fromArray(INTS, values, i);
        VectorMask<Integer> isSmall = block.lt(400);
        block.compress(isSmall).intoArray(kept, count);
        count += isSmall.trueCount();
      }
      return Work.mix(count, kept[count - 1]);
    };
  }

  /** The denominator of a softmax. */
  static Work exponentials() {
    float[] logits = floats(2048);
    return () -> {
      var sum = FloatVector.zero(SPECIES);
      for (int i = 0; i < logits.length; i += SPECIES.length()) {
        sum = sum.add(FloatVector.fromArray(SPECIES, logits, i).mul(0.01f).lanewise(VectorOperators.EXP));
      }
      return (long) sum.reduceLanes(VectorOperators.ADD);
    };
  }

  private static float[] floats(int count) {
    var floats = new float[count];
    int[] ints = Inputs.ints(count, 200);
    for (int i = 0; i < count; i++) floats[i] = ints[i] - 100;
    return floats;
  }
}
