// What the processor has beyond x86-64-v2, for the leaves that come in several
// versions. They ask when they are called, so archived code that calls one is
// good on any processor.

#ifndef TENON_VM_COMPILATION_ROUTINES_EXTENSIONS_H_
#define TENON_VM_COMPILATION_ROUTINES_EXTENSIONS_H_

namespace tenon::vm::compiler::routines {

struct Extensions {
  bool has_avx2 = false;           // With BMI1 and BMI2.
  bool has_carryless = false;      // PCLMULQDQ.
  bool has_wide_crypto = false;    // AES and PCLMULQDQ on 32 bytes.
  bool has_widest_crypto = false;  // The same on 64, with AVX-512's F and BW.
  bool has_two_carries = false;    // ADX, with BMI2.
};

// None with -XX:-UseCpuExtensions.
Extensions DetectExtensions();

// A test may take some away.
inline Extensions& extensions() {
  static Extensions detected = DetectExtensions();
  return detected;
}

}  // namespace tenon::vm::compiler::routines

#endif  // TENON_VM_COMPILATION_ROUTINES_EXTENSIONS_H_
