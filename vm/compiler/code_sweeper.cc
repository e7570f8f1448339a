// Freeing compiled code: what has been retired, what names classes that would
// otherwise be unloaded, and the oldest when the cache is full.
//
// Code loads its constants with no barrier, so a concurrent marking could not
// notice one being used if it treated them as weak. Instead, code that may have
// run during a marking always keeps its constants and its groups. If one of the
// groups was not marked by then, the code is retired, and the group can die in
// the first marking after the code has been swept.
//
// Code whose own class is not marked cannot have run, and dies with the class.

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "base/mutex.h"
#include "base/units.h"
#include "vm/compiler/code.h"
#include "vm/compiler/code_registry.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/entries.h"
#include "vm/compiler/frames.h"
#include "vm/compiler/policy.h"
#include "vm/compiler/queue.h"
#include "vm/core/class_group.h"
#include "vm/core/class_table.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {
namespace {

// Less retired code than this is not worth a stop of the world.
constexpr Bytes kWorthSweeping = MiB(4);

constinit std::atomic<bool> is_sweep_urgent = false;

void VisitRootsOf(Code& code, RootVisitor visit) {
  VisitConstantsOf(code, visit);
  for (Root& call_site : code.call_sites) call_site.Visit(visit);
  for (const ClassGroup* group : code.groups) {
    group->anchor.load()->Visit(visit);
  }
}

void RetireForNow(Registry& all, Code& code) {
  if (code.is_retired) return;
  OnCodeLost(code);
  all.Retire(code);
}

// The world is stopped. `farewell` gets the roots of the code that goes.
void FreeRetired(Registry& all, RootVisitor farewell) {
  for (Code* code : all.codes) {
    code->token.Visit([&](const Ref* token) {
      code->has_frames = static_cast<bool>(*token);
    });
  }
  ForEachThread([](Thread& thread) {
    ForEachRunningCode(thread, [](Code& code) { code.has_frames = true; });
  });
  const auto is_unused = [](const Code& code) {
    return code.is_retired && !code.has_frames;
  };
  for (Code* code : all.codes) {
    if (is_unused(*code)) VisitRootsOf(*code, farewell);
  }
  all.FreeIf(is_unused);
  all.retired_size = Bytes(0);
  is_sweep_urgent = false;
}

// Returns whether there is any.
bool RetireCodeOfUnmarked(Registry& all, GroupTest is_marked) {
  bool found = false;
  for (Code* code : all.codes) {
    code->is_reviewed = false;
    if (std::ranges::all_of(code->groups, [&](const ClassGroup* group) {
          return is_marked(*group);
        })) {
      continue;
    }
    RetireForNow(all, *code);
    found |= is_marked(*code->source->method->holder->group);
  }
  return found;
}

}  // namespace

bool ReviewCode(bool is_in_one_pause, int round, GroupTest is_marked,
                RootVisitor visit) {
  Registry* all = registry;
  if (all == nullptr) return false;
  MutexLock lock(registry_mutex);
  if (round == 0) {
    const bool is_in_the_way = RetireCodeOfUnmarked(*all, is_marked);
    if (is_in_one_pause) {
      FreeRetired(*all, [](Ref* /*root*/) {});
    } else if (is_in_the_way) {
      is_sweep_urgent = true;
      WakeCompilerThread();
    }
  }
  bool visited = false;
  for (Code* code : all->codes) {
    if (code->is_reviewed || !is_marked(*code->source->method->holder->group)) {
      continue;
    }
    visited = code->is_reviewed = true;
    VisitRootsOf(*code, visit);
  }
  return visited;
}

void FreeUnreviewedCode() {
  Registry* all = registry;
  if (all == nullptr) return;
  MutexLock lock(registry_mutex);
  all->FreeIf([](const Code& code) { return !code.is_reviewed; });
}

void OnClassesDropped() {
  Registry* all = registry;
  if (all == nullptr) return;
  MutexLock lock(registry_mutex);
  for (const Code* code : all->codes) ClearDeadInlineCaches(*code);
}

void EvictOldCode() {
  MutexLock lock(registry_mutex);
  Registry& all = *registry;
  for (Code* code : all.codes) {
    if (all.retired_size >= all.cache->used() / 2) break;
    RetireForNow(all, *code);
  }
  is_sweep_urgent = true;
}

void SweepCode(Thread& thread) {
  Registry* all = registry;
  if (all == nullptr) return;
  if (!is_sweep_urgent) {
    MutexLock lock(registry_mutex);
    if (all->retired_size < kWorthSweeping) return;
  }
  const StoppedWorld stopped(thread);
  MutexLock lock(registry_mutex);
  // A weak load hands the object to a marking that has yet to review the code.
  FreeRetired(*all,
              [](Ref* root) { reinterpret_cast<Root*>(root)->GetWeak(); });
}

}  // namespace tenon::vm::compiler
