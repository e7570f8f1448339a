// The view's answers about the past. They are only ever bet on behind a guard.

#include <cstddef>
#include <cstdint>

#include "classfile/bytecodes.h"
#include "jit/context_profile.h"
#include "jit/runtime.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/view/runtime_view.h"
#include "vm/core/class_table.h"
#include "vm/core/method_code.h"

namespace tenon::vm::compiler {
namespace {

using classfile::Opcode;
using jit::MethodHandle;

MethodCode& CodeOf(MethodHandle method) { return *Unwrap(method)->code.load(); }

classfile::Instruction InstructionAt(const Method* method, uint32_t bci) {
  return {method->info->code->bytecode, bci};
}

}  // namespace

// A profile keeps no class loaded, so an index may by now be free, or another
// class's. That can only make it a poor guess.
Class* RuntimeView::ClassFromProfile(uint32_t index) {
  Class* klass = ReviveClassAt(index);
  const bool is_usable = klass != nullptr &&
                         klass->state != ClassState::kLoaded &&
                         !klass->is_interface() && !klass->is_primitive();
  return is_usable ? klass : nullptr;
}

jit::ReceiverProfile RuntimeView::ReceiversAt(Site& site) {
  if (profiles_ == nullptr) return {};
  const RunningScope running(thread_);
  jit::ReceiverProfile profile = {.others = site.counts.back()};
  for (size_t i = 0; i < site.seen_classes.size(); ++i) {
    const uint32_t index = site.seen_classes[i];
    if (index == 0) continue;
    Class* klass = ClassFromProfile(index);
    if (klass == nullptr) {
      site.seen_classes[i] = site.counts[i] = 0;
    } else if (!IsUnseen(klass)) {
      profile.seen[i] = {Wrap(Hold(klass)), site.counts[i]};
    }
  }
  return profile;
}

jit::ReceiverProfile RuntimeView::ClassesIn(const jit::ClassCounts& counts) {
  const RunningScope running(thread_);
  jit::ReceiverProfile profile = {.others = counts.others,
                                  .saw_null = counts.nulls != 0};
  for (size_t i = 0; i < counts.indices.size() && counts.indices[i] != 0; ++i) {
    Class* klass = ClassFromProfile(counts.indices[i]);
    if (klass != nullptr && !IsUnseen(klass)) {
      profile.seen[i] = {Wrap(Hold(klass)), counts.counts[i]};
    } else {
      profile.others += counts.counts[i];
    }
  }
  return profile;
}

const jit::ContextProfile* RuntimeView::ContextProfileOf(MethodHandle handle) {
  const History* history = History::IfAny(CodeOf(handle));
  if (history == nullptr || history->probings == 0) return nullptr;
  const auto [entry, is_new] = context_profiles_.try_emplace(handle);
  if (is_new) {
    const RunningScope running(thread_);
    if (const Code* code = CurrentCodeOf(CodeOf(handle))) {
      entry->second = code->profile;
    }
  }
  return entry->second.get();
}

jit::InstructionProfile RuntimeView::ProfileAt(MethodHandle handle,
                                               uint32_t bci) {
  const uint8_t* bytes = CodeOf(handle).profile() + bci;
  jit::InstructionProfile profile = {.threw =
                                         (bytes[0] & MethodCode::kThrew) != 0};
  for (const jit::Trap trap : kRememberedTraps) {
    if ((bytes[0] & ProfileFlagOf(trap)) != 0) {
      profile.traps |= 1 << static_cast<int>(trap);
    }
  }
  if (InstructionAt(Unwrap(handle), bci).IsConditionalBranch()) {
    profile.taken = bytes[1];
    profile.not_taken = bytes[2];
  }
  return profile;
}

jit::ReceiverProfile RuntimeView::OperandsAt(MethodHandle handle,
                                             uint32_t bci) {
  MethodCode& code = CodeOf(handle);
  jit::ReceiverProfile profile = ReceiversAt(code.SiteAt(bci));
  profile.saw_null = (code.profile()[bci] & MethodCode::kSawNull) != 0;
  return profile;
}

uint32_t RuntimeView::CaseCount(MethodHandle handle, uint32_t bci, int index) {
  const bool is_table =
      InstructionAt(Unwrap(handle), bci).opcode() == Opcode::kTableswitch;
  // The words are the default, two more, and then the cases.
  const size_t word = index < 0 ? 0 : 3 + index * (is_table ? 1 : 2);
  return CodeOf(handle)
      .profile()[AlignUp(bci + 1, sizeof(int32_t)) + word * sizeof(int32_t)];
}

}  // namespace tenon::vm::compiler
