// The frames on a thread's stack. vm/stacks finds their roots and activations.

#ifndef TENON_VM_CORE_FRAME_H_
#define TENON_VM_CORE_FRAME_H_

#include <cstdint>

#include "base/units.h"
#include "vm/core/metadata.h"
#include "vm/core/method_code.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// A physical frame that is waiting for a call to return:
//
//   fp + 8   its own return address
//   fp       its caller's fp
//   ...      its data
//   sp       its lowest word
//   sp - 8   where it will continue
class Frame {
 public:
  enum class Kind : uint8_t {
    kInterpreted,
    kNative,
    kCompiled,  // Any code that the compiler made.
    kEntry,     // C++ called Java here.
  };

  // Offsets from fp.
  static constexpr int32_t kCodeOffset = -8;  // Interpreted frames.
  static constexpr int32_t kInstructionOffset = -16;
  static constexpr int32_t kLockCountOffset = -24;
  static constexpr int32_t kFirstLocalOffset = -32;
  static constexpr int32_t kNativeMethodOffset = -8;  // Arguments are at sp.
  static constexpr int32_t kOuterExitOffset = -48;    // Entry frames.

  // The newest frame of the current thread or of a stopped one.
  static Frame Top(const Thread& thread);
  static Frame CallerOf(Address callee_fp) { return Frame(callee_fp); }
  Frame() = default;

  // Past the oldest frame there is a null one.
  explicit operator bool() const { return !fp_.is_null(); }
  // The caller of an entry frame is the Java frame that called the C++.
  Frame Caller() const;

  Address fp() const { return fp_; }
  Address sp() const { return sp_; }
  Address& pc() const { return sp_.As<Address>()[-1]; }
  Kind kind() const;

  template <typename T>
  T& At(int32_t offset) const {
    return *reinterpret_cast<T*>(fp_.As<char>() + offset);
  }

  // Interpreted frames. Slots are the locals and then the operand stack.
  MethodCode* code() const { return At<MethodCode*>(kCodeOffset); }
  uint32_t bci() const {
    return static_cast<uint32_t>(At<uint8_t*>(kInstructionOffset) -
                                 code()->bytes);
  }
  uint64_t& lock_count() const { return At<uint64_t>(kLockCountOffset); }
  Slot& slot(uint32_t i) const { return *(&At<Slot>(kFirstLocalOffset) - i); }
  uint32_t slot_count() const {
    return static_cast<uint32_t>(&slot(0) + 1 - sp_.As<Slot>());
  }

 private:
  explicit Frame(Address callee_fp) {
    if (callee_fp.is_null()) return;
    fp_ = *callee_fp.As<Address>();
    sp_ = callee_fp + Bytes(2 * sizeof(Address));
  }

  Address fp_;
  Address sp_;
};

inline Frame Frame::Top(const Thread& thread) {
  return Frame(thread.exit_frame);
}

inline Frame Frame::Caller() const {
  return Frame(kind() == Kind::kEntry ? At<Address>(kOuterExitOffset) : fp_);
}

inline Frame::Kind Frame::kind() const {
  const Address at = pc();
  if (at < Address(tenon_interpreter_entry) || at >= Address(tenon_stubs_end)) {
    return Kind::kCompiled;
  }
  if (at == Address(tenon_entry_return)) return Kind::kEntry;
  return at == Address(tenon_native_return) ? Kind::kNative
                                            : Kind::kInterpreted;
}

// Where a stub should go on executing.
struct Continuation {
  Address pc;
  Address fp;
  Address sp;
  Slot rax;
};

// A method activation as Java sees it; a compiled frame may hold several.
struct JavaFrame {
  Method* method = nullptr;
  uint32_t bci = 0;         // 0 in a native method.
  uint32_t lock_count = 0;  // The entries of the lock stack that it owns.
};

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_FRAME_H_
