#ifndef TENON_VM_COMPILATION_CODE_HISTORY_H_
#define TENON_VM_COMPILATION_CODE_HISTORY_H_

#include <atomic>
#include <cstdint>
#include <optional>

#include "jit/request.h"
#include "vm/compilation/code/code.h"
#include "vm/core/method_code.h"

namespace tenon::vm::compiler {

struct Label;

// What the compiler remembers of a method that has been hot. It is as plain as
// the metadata that it hangs from. Any package may read it; each part is
// written by one.
struct History {
  static History& Of(MethodCode& code);
  static History* IfAny(const MethodCode& code) {
    return static_cast<History*>(code.compiler_data.load());
  }

  // The registry's: the code that is in service, linked by `Code::older`.
  std::atomic<Code*> newest = nullptr;

  // Written by reuse/.
  struct ArchivedProfile {
    // It is due once archived code has stood in for the method.
    enum class State : uint8_t { kNeedless, kDue, kRestored };

    std::atomic<State> state = State::kNeedless;
    std::atomic<bool> is_kept = false;  // For the next archive.
  } archived_profile;

  // The rest is written by policy/.

  // Those of a loop count only once their code is lost.
  std::atomic<uint32_t> compilations = 0;
  std::atomic<uint32_t> probings = 0;
  // Loop budgets that were spent with no call between, and the call budget
  // then.
  std::atomic<uint32_t> loop_periods = 0;
  std::atomic<int32_t> last_call_budget = 0;
  // Interpreted in place of quick code.
  std::atomic<uint32_t> sampled_calls = 0;
  std::atomic<bool> is_hot = false;     // It is worth the thorough budget.
  std::atomic<uint8_t> rejections = 0;  // By a full cache, in a row.
  std::atomic<bool> is_refused = false;
  std::atomic<bool> are_loops_refused = false;
  // Attempts at archived code.
  struct Reuse {
    std::atomic<const Label*> last_piece = nullptr;  // Installed for calls.
    std::atomic<int32_t> calls_waited = 0;
    std::atomic<uint8_t> attempts_from_loops = 0;
  } reuse;
};

// The code in service for calls, or for frames at the given loop; or null. The
// caller is running.
Code* CurrentCodeOf(const MethodCode& code,
                    std::optional<jit::LoopEntry> loop_entry = {});
bool WasRefused(const MethodCode& code);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_HISTORY_H_
