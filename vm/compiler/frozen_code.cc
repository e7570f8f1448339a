// Code whose frames are frozen in the heap, where no sweep or invalidation can
// find them.
//
// Counting such frames would make all carriers write to the same cache lines,
// and would never notice an abandoned thread. So each holds a token, to which
// the code refers weakly: the code has frozen frames only if its token lives.

#include <cstdint>

#include "base/mutex.h"
#include "vm/compiler/code.h"
#include "vm/compiler/code_registry.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/frames.h"
#include "vm/compiler/options.h"
#include "vm/core/known.h"
#include "vm/core/objects.h"

namespace tenon::vm::compiler {
namespace {

void VisitTokens(RootVisitor visit) {
  const MutexLock lock(registry_mutex);
  for (Code* code : registry.load()->ever_frozen) code->token.Visit(visit);
}

constinit RootProvider tokens = {.visit_weak = VisitTokens};
constinit bool are_tokens_listed TENON_GUARDED_BY(registry_mutex) = false;

}  // namespace

Ref TokenOf(const Frame& frame) { return CodeOf(frame).token.GetWeak(); }

Ref EnsureToken(Thread& thread, const Frame& frame) {
  if (const Ref token = TokenOf(frame)) return token;
  Code& code = CodeOf(frame);
  const auto count = static_cast<int32_t>(code.groups.size());
  const Ref anchors = NewArrayOf(thread, known::object.IfLoaded(), count);
  if (!anchors) return nullptr;
  for (int32_t i = 0; i < count; ++i) {
    SetElement(anchors, i, code.groups[i]->anchor.load()->Get());
  }
  const MutexLock lock(registry_mutex);
  if (const Ref token = code.token.GetWeak()) return token;
  if (!std::exchange(are_tokens_listed, true)) AddRootProvider(tokens);
  registry.load()->ever_frozen.insert(&code);
  code.token.SetWeak(anchors);
  return anchors;
}

uint32_t InvalidationCount() { return invalidation_count; }

void OnFramesThawed(Thread& thread, uint32_t count_when_frozen) {
  if (count_when_frozen == invalidation_count && !options().deoptimize_a_lot) {
    return;
  }
  DeoptimizeOnReturn(thread, [](const Code& code) {
    return code.is_invalid || options().deoptimize_a_lot;
  });
}

}  // namespace tenon::vm::compiler
