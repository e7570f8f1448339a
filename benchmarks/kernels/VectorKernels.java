import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The Vector API, whose module only these kernels are given. */
final class VectorKernels {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_256;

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
}
