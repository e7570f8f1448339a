// What to compile, how hard to try, and what the result then relies on.

#ifndef TENON_JIT_REQUEST_H_
#define TENON_JIT_REQUEST_H_

#include <cstdint>
#include <optional>

#include "jit/handles.h"

namespace tenon::jit {

// How hard a compilation tries. Sizes are in bytes of bytecode.
struct Budget {
  uint32_t trivial_size = 0;  // Inlined even on a rare path.
  uint32_t small_size = 0;
  uint32_t common_size = 0;  // At a call that most invocations reach.
  uint32_t loop_size = 0;    // At a call that they reach many times.
  // A callee whose own machine code is larger than this stays a call.
  uint32_t compiled_size = 0;
  uint32_t depth = 0;
  uint32_t nodes = 0;
  // Quick code goes without the costly passes.
  bool is_quick = false;
};

inline constexpr Budget kQuickBudget = {.trivial_size = 10,
                                        .small_size = 35,
                                        .common_size = 50,
                                        .loop_size = 120,
                                        .compiled_size = 600,
                                        .depth = 6,
                                        .nodes = 1000,
                                        .is_quick = true};
inline constexpr Budget kThoroughBudget = {.trivial_size = 12,
                                           .small_size = 60,
                                           .common_size = 325,
                                           .loop_size = 500,
                                           .compiled_size = 2500,
                                           .depth = 15,
                                           .nodes = 5000};

// The operations that not every processor has.
struct Capabilities {
  bool has_vectors = false;  // And half floats.
  bool has_fma = false;
  bool has_bit_fields = false;  // `kExtractBits` and `kDepositBits`.
  bool has_aes = false;         // And carry-less multiplication.
  bool has_sha = false;
  // In bytes, of the widest that loops and the Vector API get; 0 is none.
  int vector_size = 0;
};

// A frame that is to be replaced at a loop's head, where its stack is empty.
struct LoopEntry {
  friend bool operator==(const LoopEntry&, const LoopEntry&) = default;

  uint16_t bci;
  uint16_t lock_count;
};

class ContextProfile;

struct Request {
  // Such code counts its calls and iterations down, and turns to the runtime
  // when the count is spent.
  bool IsTemporary() const { return budget.is_quick || probes != nullptr; }

  MethodHandle method = MethodHandle::kNone;
  std::optional<LoopEntry> loop_entry = std::nullopt;
  Budget budget = kThoroughBudget;
  // Whether it may inline more, if it has or makes a profile of its own.
  bool may_exceed_budget = true;
  // Whether to bet that the future will be like the profile.
  bool speculate = true;
  // Whether to plant traps that fire now and then for no reason.
  bool stress = false;
  // For a debugger: whether frames keep the variables that are visible, and
  // whether every exception is thrown and caught by the runtime.
  bool keeps_variables = false;
  bool reports_exceptions = false;
  // If it is set, the code counts into it, and so must not outlive it.
  ContextProfile* probes = nullptr;
};

// A fact that compiled code is wrong without. Only the first three kinds can
// cease to hold in the process that made the code.
struct Assumption {
  enum class Kind : uint8_t {
    kNotOverridden,   // The method `subject`.
    kCallSiteTarget,  // The object `subject` holds the object `value`.
    // No other thread closes a memory session, but while the code is in a call.
    // That concerns a frame, and not the code.
    kSessionsStayOpen,
    kInlined,      // The method `subject` has the bytecode that it had.
    kInitialized,  // The class `subject`.
    kCpuFeatures,  // The processor has all of `value`.
  };

  friend bool operator==(const Assumption&, const Assumption&) = default;

  Kind kind;
  int32_t offset = 0;  // Where the object holds the value.
  uintptr_t subject = 0;
  int64_t value = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_REQUEST_H_
