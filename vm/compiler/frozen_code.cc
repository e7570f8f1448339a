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

Ref EnsureToken(Thread& thread, const Frame& frame) {
  Code& code = CodeOf(frame);
  if (const Ref token = code.token.GetWeak()) return token;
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

}  // namespace tenon::vm::compiler
