// Walking a stack from wherever a signal has found its thread.
//
// Every frame but the newest is waiting for a call, and is read as any other
// walk reads it. But the newest may be half built, or be C++ or a stub, and a
// thread that is deoptimising or thawing overwrites several. So this walk
// believes nothing. It tries each reading of the registers that can be right,
// reads memory only once it knows that it can, and takes the first reading from
// which an unbroken chain of valid frames follows.

#ifndef TENON_VM_SAMPLING_INTERRUPTED_STACK_H_
#define TENON_VM_SAMPLING_INTERRUPTED_STACK_H_

#include <ucontext.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "base/units.h"
#include "vm/core/metadata.h"
#include "vm/core/thread.h"

namespace tenon::vm::sampling {

struct SampledFrame {
  enum class Kind : uint8_t { kInterpreted, kCompiled, kInlined, kNative };

  const Method* method = nullptr;
  uint32_t bci = 0;
  Kind kind = Kind::kInterpreted;
};

struct Walk {
  size_t count = 0;
  bool is_cut_short = false;  // There are more frames than the limit.
  // It was in a method's own instructions, and so holds none of the VM's locks.
  bool was_in_bytecode = false;
};

// For a signal handler on `thread`. It takes no lock and allocates nothing.
// `put` gets the activations from the newest, with their places, and may get a
// place again. The walk ends before the frame whose pointer is `end`, if any.
// Nothing if no reading holds.
std::optional<Walk> WalkInterruptedStack(
    const Thread& thread, const ucontext_t& context, Address end, size_t limit,
    FunctionRef<void(size_t, SampledFrame)> put);

}  // namespace tenon::vm::sampling

#endif  // TENON_VM_SAMPLING_INTERRUPTED_STACK_H_
