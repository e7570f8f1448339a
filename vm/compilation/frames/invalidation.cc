#include "vm/compilation/frames/invalidation.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/restless_sites.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compilation/frames/stop.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/raw_memory.h"
#include "vm/core/handle.h"
#include "vm/core/safepoints.h"

namespace tenon::vm::compiler {
namespace {

using CodeVisitor = FunctionRef<void(Code&)>;
using CodeFinder = FunctionRef<void(Registry&, CodeVisitor)>;

// Without what another thread, with the same news, has finished with.
std::vector<Code*> FindWrongCode(CodeFinder for_each_wrong) {
  std::vector<Code*> wrong;
  const MutexLock lock(registry_mutex);
  if (registry == nullptr) return wrong;
  for_each_wrong(*registry, [&](Code& code) {
    if (!code.are_frames_redirected) wrong.push_back(&code);
  });
  return wrong;
}

// Once code is retired, a thread cannot enter it after its next safepoint. So
// each looks at its own stack then, and none waits for another. A frame that is
// frozen meanwhile is looked at as it thaws.
// Returns whether there was any.
bool Invalidate(Thread& thread, CodeFinder for_each_wrong) {
  if (FindWrongCode(for_each_wrong).empty()) return false;
  // No code is freed within it.
  const NoPauseScope no_pause(thread);
  const std::vector<Code*> wrong = FindWrongCode(for_each_wrong);
  for (Code* code : wrong) {
    Lose(*code);
    code->is_invalid = true;
  }
  ForEachThreadInTurn(thread, [](Thread& each) {
    DeoptimizeOnReturn(each,
                       [](const Code& code) { return code.is_invalid.load(); });
  });
  for (Code* code : wrong) code->are_frames_redirected = true;
  return !wrong.empty();
}

}  // namespace

void InvalidateOverridden(Thread& thread, Class& klass) {
  Class* super = klass.super;
  if (super == nullptr || klass.is_interface()) return;
  Invalidate(thread, [&](Registry& all, CodeVisitor visit) {
    for (uint32_t i = 0; i < super->vtable_length; ++i) {
      const Method* inherited = super->vtable()[i];
      if (klass.vtable()[i] == inherited) continue;
      for (auto [it, end] = all.unless_overridden.equal_range(inherited);
           it != end; ++it) {
        visit(*it->second);
      }
    }
  });
}

void InvalidateMethods(Thread& thread,
                       FunctionRef<bool(const Method&)> is_chosen) {
  const auto inlines_one = [&](const jit::Assumption& assumption) {
    return assumption.kind == jit::Assumption::Kind::kInlined &&
           is_chosen(*Unwrap(jit::MethodHandle{assumption.subject}));
  };
  Invalidate(thread, [&](Registry& all, CodeVisitor visit) {
    for (Code* code : all.codes) {
      if (is_chosen(*code->source->method) ||
          std::ranges::any_of(code->method().assumptions, inlines_one)) {
        visit(*code);
      }
    }
  });
}

void OnCallSiteChanged(Thread& thread, Ref call_site) {
  const Local changed(thread, call_site);
  const bool had_dependents =
      Invalidate(thread, [&](Registry& all, CodeVisitor visit) {
        for (Code* code : all.unless_retargeted) {
          if (std::ranges::count(code->call_sites, *changed, &Root::Get) != 0) {
            visit(*code);
          }
        }
      });
  if (had_dependents) NoteRetargeting(*changed);
}

// Compiled code loads all again after a call.
void OnSessionClosed(const Frame& frame) {
  Stop stop(frame);
  if (std::ranges::count(stop.code.method().assumptions,
                         jit::Assumption::Kind::kSessionsStayOpen,
                         &jit::Assumption::kind) == 0) {
    return;
  }
  stop.record.ReadSummary();
  if (stop.record.ReadScope().resume != jit::Resume::kAfterCall) {
    DeoptimizeOnReturn(frame);
  }
}

// Invalid code still has frames, some perhaps in continuations, and its records
// must follow their MethodCodes to the methods that now have them.
void InvalidateAndRedefine(Thread& thread, std::span<Class* const> classes,
                           FunctionRef<void()> redefine) {
  const StoppedWorld stopped(thread, "RedefineClasses");
  const std::unordered_set<const Class*> redefined(classes.begin(),
                                                   classes.end());
  const auto for_each_wrong = [&](Registry& all, CodeVisitor visit) {
    for (Code* code : all.codes) {
      if (std::ranges::any_of(code->sources, [&](const Class* source) {
            return redefined.contains(source);
          })) {
        visit(*code);
      }
    }
  };
  Invalidate(thread, for_each_wrong);

  MutexLock lock(registry_mutex);
  std::vector<std::pair<jit::MethodHandle*, const MethodCode*>> records;
  if (Registry* all = registry) {
    for_each_wrong(*all, [&](Code& code) {
      for (jit::MethodHandle& method : code.recorded_methods()) {
        // One that is only an origin may never have been prepared.
        if (const MethodCode* prepared = Unwrap(method)->code) {
          records.emplace_back(&method, prepared);
        }
      }
    });
  }
  redefine();
  ++redefinition_count;
  for (const auto& [method, code] : records) *method = Wrap(code->method);
}

}  // namespace tenon::vm::compiler
