// Installed code, and what it depends on.
//
// Code leaves service in one of two ways. If it has merely become a poor fit it
// is *retired*: no new call enters it, and its frames run on. If an assumption
// has failed it is *invalidated* as well: each of its frames is deoptimised as
// soon as control returns to it. Either way it is freed once it has no frames,
// so a Code* dies at a safepoint.

#ifndef TENON_VM_COMPILATION_CODE_H_
#define TENON_VM_COMPILATION_CODE_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/units.h"
#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "jit/request.h"
#include "vm/compilation/reuse/history.h"
#include "vm/core/class_group.h"
#include "vm/core/method_code.h"
#include "vm/memory/root.h"

namespace tenon::vm::compiler {

class RuntimeView;

struct Code final : jit::InstalledCode {
  Code(jit::CompiledMethod compiled, MethodCode* source,
       std::optional<jit::LoopEntry> loop_entry, bool is_quick)
      : InstalledCode(std::move(compiled)),
        source(source),
        loop_entry(loop_entry),
        is_quick(is_quick) {}

  MethodCode* const source;
  const std::optional<jit::LoopEntry> loop_entry;
  const bool is_quick;
  bool is_archived = false;
  // See refolding.h. The second is the compiler's thread's, and says it tried.
  bool is_provisional = false;
  bool was_refolded = false;
  std::atomic<Code*> older = nullptr;  // In service for the same method.
  // The groups that it was compiled from, if they can be unloaded. They keep
  // all other metadata that it names.
  std::vector<const ClassGroup*> groups;
  std::vector<const Class*> sources;  // Whose bytecode it may rest on.
  std::vector<Root> call_sites;       // Whose targets it takes for constant.
  Root token;                         // Weak. See frozen_code.cc.
  std::atomic<bool> is_retired = false;
  bool is_invalid = false;  // Changes only while the world is stopped.
  std::atomic<bool> may_have_frames = true;  // As far as a sweep knows.
  bool is_reviewed = true;  // By the current marking, or newer than its review.
  std::atomic<uint32_t> traps = 0;
};

// What the compiler remembers of a method that has been hot. It is as plain as
// the metadata that it hangs from.
struct History {
  static History& Of(MethodCode& code);

  std::atomic<Code*> newest = nullptr;
  // Those of a loop count only once their code is lost.
  std::atomic<uint32_t> compilations = 0;
  // Loop budgets that were spent with no call between, and the call budget
  // then.
  std::atomic<uint32_t> loop_periods = 0;
  std::atomic<int32_t> last_call_budget = 0;
  std::atomic<uint32_t> sampled_calls =
      0;                                // Interpreted in place of quick code.
  std::atomic<bool> is_hot = false;     // It is worth the thorough budget.
  std::atomic<uint8_t> rejections = 0;  // By a full cache, in a row.
  std::atomic<bool> is_refused = false;
  std::atomic<bool> are_loops_refused = false;
  ReuseHistory reuse;
};

// The code in service for calls, or for frames at the given loop; or null. The
// caller is running.
Code* CurrentCodeOf(const MethodCode& code,
                    std::optional<jit::LoopEntry> loop_entry = {});
bool WasRefused(const MethodCode& code);

enum class Installation : uint8_t { kDone, kOutdated, kNoRoom, kNoCache };

// Puts the code into service, unless an assumption has failed already. The
// thread is running. `code` is valid afterwards only if that is done.
Installation Install(std::unique_ptr<Code> code, const RuntimeView& view);

void Retire(Code& code);
// Retires the older half of the code, for the next sweep to free.
void EvictOldCode();

// `pc` is a return address in compiled code.
jit::CodeCache::Place PlaceOf(Address pc);
// The same word of a data table, where it can be written.
Address WritableDatum(Address datum);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_H_
