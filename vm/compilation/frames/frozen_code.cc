// Code whose frames are frozen in the heap, where no sweep or invalidation can
// find them.
//
// Counting such frames would make all carriers write to the same cache lines,
// and would never notice an abandoned thread. So each holds a token, to which
// the code refers weakly: the code has frozen frames only if its token lives.
//
// The token is an array of all that the code refers to. So a frame that only a
// finalizer revives, after its code has been reviewed, still finds it all.

#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compiler/compiler.h"
#include "vm/core/roots.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {
namespace {

void VisitTokens(RootVisitor visit) {
  const MutexLock lock(registry_mutex);
  for (Code* code : registry.load()->ever_frozen) {
    code->token.Visit([visit](Ref* token) {
      if (*token) visit(token);
    });
  }
}

constinit RootProvider tokens = {.visit_weak = VisitTokens};
constinit bool are_tokens_listed TENON_GUARDED_BY(registry_mutex) = false;

}  // namespace

CodeOfFrame DescribeCode(const Frame& frame) {
  static constinit const std::atomic<bool> always = true;
  const Code& code = CodeOf(frame);
  return {.token = &code.token,
          .is_suspect = options().deoptimize_a_lot ? &always : &code.is_invalid,
          .goes_with_pc = frame.pc() != Address(tenon_deoptimize_on_return)};
}

void OnFrameThawed(const Frame& frame) { DeoptimizeOnReturn(frame); }

Ref EnsureToken(Thread& thread, const Frame& frame) {
  Code& code = CodeOf(frame);
  if (const Ref token = code.token.GetWeak()) return token;
  int32_t count = 0;
  VisitRootsOf(code, [&](Ref* /*root*/) { ++count; });
  const Ref roots = NewArrayOf(thread, known::object.IfLoaded(), count);
  if (!roots) return nullptr;
  VisitRootsOf(code, [&](Ref* root) {
    SetElement(roots, --count, reinterpret_cast<Root*>(root)->Get());
  });
  const MutexLock lock(registry_mutex);
  if (const Ref token = code.token.GetWeak()) return token;
  if (!std::exchange(are_tokens_listed, true)) AddRootProvider(tokens);
  registry.load()->ever_frozen.insert(&code);
  code.token.SetWeak(roots);
  return roots;
}

}  // namespace tenon::vm::compiler
