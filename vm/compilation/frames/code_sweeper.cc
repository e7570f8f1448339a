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

#include "vm/compilation/frames/code_sweeper.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/mutex.h"
#include "base/units.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/events.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/class_table.h"
#include "vm/core/safepoints.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {
namespace {

// Less retired code than this is not worth a walk of every stack.
constexpr Bytes kWorthSweeping = MiB(4);

constinit std::atomic<bool> is_sweep_urgent = false;

// A sweep frees the code that was retired when it began, unless it then finds
// a frame of it. No thread can enter such code after its next safepoint, so the
// threads are searched one by one, and none is stopped for another. A frame may
// go from one to another meanwhile, but only by being frozen. That leaves a
// token, which no marking can clear unless it began with a pause since.

bool HasToken(Code& code) {
  bool found = false;
  code.token.Visit(
      [&](const Ref* token) { found = static_cast<bool>(*token); });
  return found;
}

void BeginSweep(Registry& all) {
  for (Code* code : all.codes) {
    code->may_have_frames = !code->is_retired || HasToken(*code);
  }
  all.retired_size = Bytes(0);
  is_sweep_urgent = false;
}

void FindFrames(Thread& thread) {
  ForEachRunningCode(thread, [](Code& code) {
    code.may_have_frames.store(true, std::memory_order_relaxed);
  });
}

// `farewell` gets the roots of the code that goes.
void EndSweep(Registry& all, RootVisitor farewell) {
  for (Code* code : all.codes) {
    if (HasToken(*code)) code->may_have_frames = true;
    if (!code->may_have_frames) VisitRootsOf(*code, farewell);
  }
  all.FreeIf([](const Code& code) { return !code.may_have_frames; });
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
    all.Lose(*code);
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
      BeginSweep(*all);
      ForEachThread([](Thread& thread) { FindFrames(thread); });
      EndSweep(*all, [](Ref* /*root*/) {});
    } else if (is_in_the_way) {
      is_sweep_urgent = true;
      code_events.sweep_wanted.Post();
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
  all->FreeIf([](Code& code) { return !code.is_reviewed && !HasToken(code); });
}

void EvictOldCode() {
  MutexLock lock(registry_mutex);
  Registry& all = *registry;
  for (Code* code : all.codes) {
    if (all.retired_size >= all.cache->used() / 2) break;
    all.Lose(*code);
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
  const NoPauseScope no_pause(thread);
  {
    MutexLock lock(registry_mutex);
    BeginSweep(*all);
  }
  {
    const SafeScope safe(thread);
    const auto find = [](Thread& each) { FindFrames(each); };
    const Errand errand(find);
  }
  MutexLock lock(registry_mutex);
  // A weak load hands the object to a marking that has yet to review the code.
  EndSweep(*all, [](Ref* root) { reinterpret_cast<Root*>(root)->GetWeak(); });
}

void SweepCodeNow(Thread& thread) {
  is_sweep_urgent = true;
  SweepCode(thread);
}

}  // namespace tenon::vm::compiler
