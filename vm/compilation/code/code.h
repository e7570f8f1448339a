// Installed code, and what it depends on.
//
// Code leaves service in one of two ways. If it has merely become a poor fit it
// is *retired*: no new call enters it, and its frames run on. If an assumption
// has failed it is *invalidated* as well: each of its frames is deoptimised as
// soon as control returns to it. Either way it is freed once it has no frames,
// so a Code* dies at a safepoint.

#ifndef TENON_VM_COMPILATION_CODE_CODE_H_
#define TENON_VM_COMPILATION_CODE_CODE_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "jit/context_profile.h"
#include "jit/request.h"
#include "vm/core/class_group.h"
#include "vm/core/method_code.h"
#include "vm/memory/root.h"

namespace tenon::vm::compiler {

struct Code final : jit::InstalledCode {
  Code(jit::CompiledMethod compiled, MethodCode* source,
       std::optional<jit::LoopEntry> loop_entry, bool is_quick)
      : InstalledCode(std::move(compiled)),
        source(source),
        loop_entry(loop_entry),
        is_quick(is_quick) {}

  // It counts down its method's call budget.
  bool IsTemporary() const { return is_quick || has_probes; }
  bool AwaitsRefinement() const {
    return !is_retired && !has_probes && (is_provisional || due != INT64_MAX);
  }

  MethodCode* const source;
  const std::optional<jit::LoopEntry> loop_entry;
  const bool is_quick;
  uint32_t number = 0;  // Of its compilation, if it is not archived.
  bool is_archived = false;
  bool is_provisional = false;  // See policy/refinement.h.
  // What it counts into if it has probes, and otherwise what it was made from.
  std::shared_ptr<jit::ContextProfile> profile;
  bool has_probes = false;
  // When it is due to get probes, or to lose them. By MonotonicNanoseconds.
  int64_t due = INT64_MAX;
  std::atomic<Code*> older = nullptr;  // In service for the same method.
  // The groups that it was compiled from, if they can be unloaded. They keep
  // all other metadata that it names.
  std::vector<const ClassGroup*> groups;
  std::vector<const Class*> sources;  // Whose bytecode it may rest on.
  std::vector<Root> call_sites;       // Whose targets it takes for constant.
  Root token;                         // Weak. See frozen_code.cc.
  std::atomic<bool> is_retired = false;
  std::atomic<bool> is_invalid = false;
  std::atomic<bool> are_frames_redirected =
      false;                                 // All, since it was invalid.
  std::atomic<bool> may_have_frames = true;  // As far as a sweep knows.
  bool is_reviewed = true;  // By the current marking, or newer than its review.
  std::atomic<uint32_t> traps = 0;
};

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_CODE_H_
