// The processor's floating-point mode: how it rounds, whether it keeps
// subnormal numbers, and what traps. Each thread has its own, which any library
// may change, and a new thread inherits.

#ifndef TENON_BASE_FLOAT_MODE_H_
#define TENON_BASE_FLOAT_MODE_H_

#include <cstdint>

namespace tenon {

// By default it is IEEE 754's standard mode, which all code here assumes.
class FloatMode {
 public:
  static constexpr uint32_t kStandardSse = 0x1f80;
  static constexpr uint32_t kRaisedFlags = 0x3f;
  static constexpr uint16_t kStandardX87 = 0x37f;

  static FloatMode Current() {
    // Were they neighbours, one load might span both stores, and stall.
    uint32_t sse;
    uint16_t x87;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
    FloatMode mode;
    mode.sse_ = sse;
    mode.x87_ = x87;
    return mode;
  }

  bool is_standard() const {
    return (sse_ & ~kRaisedFlags) == kStandardSse && x87_ == kStandardX87;
  }

  // A raised x87 flag would trap as soon as it was unmasked.
  void Install() const {
    asm volatile("ldmxcsr %0; fnclex; fldcw %1"
                 :
                 : "m"(sse_), "m"(x87_)
                 : "memory");
  }
  // Enough while only code that keeps to the standard mode has run since.
  void RestoreRaisedFlags() const {
    asm volatile("ldmxcsr %0" : : "m"(sse_) : "memory");
  }

 private:
  uint32_t sse_ = kStandardSse;
  uint16_t x87_ = kStandardX87;
};

// After code that may have left another mode.
inline void EnsureStandardFloatMode() {
  if (!FloatMode::Current().is_standard()) FloatMode().Install();
}

// For a call from foreign code, which gets its own mode and flags back.
class StandardFloatScope {
 public:
  StandardFloatScope() {
    if (!callers_.is_standard()) [[unlikely]] {
      FloatMode().Install();
    }
  }
  StandardFloatScope(const StandardFloatScope&) = delete;
  StandardFloatScope& operator=(const StandardFloatScope&) = delete;
  ~StandardFloatScope() {
    if (callers_.is_standard()) [[likely]] {
      callers_.RestoreRaisedFlags();
    } else {
      callers_.Install();
    }
  }

 private:
  const FloatMode callers_ = FloatMode::Current();
};

}  // namespace tenon

#endif  // TENON_BASE_FLOAT_MODE_H_
