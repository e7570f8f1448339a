// One compilation, from the request to the installed code.

#ifndef TENON_VM_COMPILATION_POLICY_TASK_H_
#define TENON_VM_COMPILATION_POLICY_TASK_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "jit/code/compiled_method.h"
#include "jit/context_profile.h"
#include "jit/request.h"
#include "vm/compilation/view/runtime_view.h"
#include "vm/core/method_code.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {

struct Task {
  friend bool operator==(const Task&, const Task&) = default;

  // refinement.h explains all but the first. Tuning is the step after probing.
  enum class Purpose : uint8_t { kNeed, kRefolding, kProbing, kTuning };

  MethodCode* code;
  std::optional<jit::LoopEntry> loop_entry;
  Purpose purpose = Purpose::kNeed;
};

// What a compilation made of a task.
struct Grade {
  bool is_quick = false;
  bool has_withheld = false;  // It loads a constant that is not public.
  // As in `Code`.
  std::shared_ptr<jit::ContextProfile> profile = nullptr;
  bool has_probes = false;
};

// `view` is new, and is the thread's.
void Perform(const Task& task, Thread& thread, RuntimeView& view);

// The same for code that needs no compiling. Returns false if it found no room.
bool InstallArchived(const Task& task, const Grade& grade,
                     jit::CompiledMethod code, Thread& thread,
                     const RuntimeView& view);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_POLICY_TASK_H_
