#include "vm/compilation/routines/extensions.h"

#include <cpuid.h>
#include <immintrin.h>

#include "vm/compilation/code/options.h"

namespace tenon::vm::compiler::routines {

// Not __builtin_cpu_supports, which would have every start pay for `cpuid`.
[[gnu::target("xsave")]] Extensions DetectExtensions() {
  if (!options().use_cpu_extensions) return {};
  constexpr unsigned kStructuredLeaf = 7;
  constexpr unsigned kSseAndAvxState = 0b110;
  constexpr unsigned kAvx512State = 0b1110'0000;
  unsigned unused = 0, basic = 0, structured = 0, newer = 0;
  __get_cpuid(1, &unused, &unused, &basic, &unused);
  __get_cpuid_count(kStructuredLeaf, 0, &unused, &structured, &newer, &unused);
  const auto has = [](auto word, unsigned bits) {
    return (word & bits) == bits;
  };
  const bool has_avx2 = has(basic, bit_AVX | bit_OSXSAVE) &&
                        has(_xgetbv(0), kSseAndAvxState) &&
                        has(structured, bit_AVX2 | bit_BMI | bit_BMI2);
  const bool has_wide_crypto =
      has_avx2 && has(newer, bit_VAES | bit_VPCLMULQDQ);
  return {.has_avx2 = has_avx2,
          .has_carryless = has(basic, bit_PCLMUL),
          .has_wide_crypto = has_wide_crypto,
          .has_widest_crypto = has_wide_crypto &&
                               has(_xgetbv(0), kAvx512State) &&
                               has(structured, bit_AVX512F | bit_AVX512BW),
          .has_two_carries = has(structured, bit_ADX | bit_BMI2)};
}

}  // namespace tenon::vm::compiler::routines
