#include "vm/classes/unloading.h"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "modules/module_entry.h"
#include "modules/module_graph.h"
#include "vm/classes/class_draft.h"
#include "vm/classes/events.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/metadata_size.h"
#include "vm/classes/unseen_classes.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_table.h"
#include "vm/core/events.h"
#include "vm/core/frame.h"
#include "vm/core/loader.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/roots.h"
#include "vm/core/symbols.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/memory/young_roots.h"
#include "vm/objects/objects.h"
#include "vm/stacks/java_frames.h"
#include "vm/stacks/thread_roots.h"

namespace tenon::vm {
namespace {

// A marking is asked for when the metadata has doubled since the last one. It
// may need further pauses to finish, so the request is repeated at each step.
constexpr Bytes kSmallestThreshold = MiB(16);
constexpr Bytes kReminderStep = MiB(2);
// A group that has grown during the last step is in use. So a framework that
// fills one loader is not marked again and again while it starts.
constexpr size_t kLeastIdleShare = 4;

// Held to change the list. Only the collector removes, so it reads freely.
constinit Mutex list_mutex;
constinit std::atomic<ClassGroup*> newest_group = nullptr;
[[clang::no_destroy]] constinit std::vector<ClassGroup*> dropped_groups;

constinit std::atomic<size_t> metadata_bytes = 0;
constinit std::atomic<size_t> threshold = kSmallestThreshold.count();
constinit size_t surviving_bytes = 0;

void ForEachUnloadableGroup(FunctionRef<void(ClassGroup&)> visit) {
  for (ClassGroup* group = newest_group; group != nullptr;
       group = group->next_unloadable) {
    visit(*group);
  }
}

void VisitAnchor(const ClassGroup& group, RootVisitor visit) {
  if (Root* anchor = group.anchor) anchor->Visit(visit);
}

// Returns those that were taken off the list.
std::vector<ClassGroup*> UnlistDeadGroups(GroupTest is_marked) {
  std::vector<ClassGroup*> dead;
  MutexLock lock(list_mutex);
  ClassGroup* survivors = nullptr;
  ClassGroup** link = &survivors;
  surviving_bytes = 0;
  ForEachUnloadableGroup([&](ClassGroup& group) {
    // The pin comes first: its holder may be about to set the anchor.
    if (group.pins == 0 && (group.anchor == nullptr || !is_marked(group))) {
      return dead.push_back(&group);
    }
    surviving_bytes += group.counted_bytes;
    *std::exchange(link, &group.next_unloadable) = &group;
  });
  *link = nullptr;
  newest_group = survivors;
  return dead;
}

void ForgetDeadModules() {
  modules::ModuleGraph& graph = TheModuleGraph();
  for (const Loader* loader = PermanentLoaders(); loader != nullptr;
       loader = loader->next) {
    graph.EraseEdgesToRetired(*loader->modules);
  }
  ForEachUnloadableGroup([&](const ClassGroup& group) {
    if (group.as_loader != nullptr) {
      graph.EraseEdgesToRetired(*group.as_loader->modules);
    }
  });
}

void Free(const ClassGroup* group) {
  EraseFromClassTable(*group);
  for (const Class* klass = group->members; klass != nullptr;
       klass = klass->next_in_group) {
    class_events.unloading.Post(*klass);
    ReleaseSymbolsOf(*klass);
    events.class_freed.Post(*klass);
  }
  for (const ClassGroup::KeptSymbol* kept = group->kept_symbols;
       kept != nullptr; kept = kept->next) {
    Symbols().Release(kept->symbol);
  }
  Refund(*group);
  metadata_bytes -= group->counted_bytes;
  if (group->as_loader != nullptr) {
    delete group->as_loader;
  } else {
    delete group;
  }
}

// Whether enough of the metadata is in groups that have not grown since the
// last call.
bool IsMuchIdle() {
  const MutexLock lock(list_mutex);
  size_t idle = 0;
  ForEachUnloadableGroup([&](ClassGroup& group) {
    if (!group.has_grown.exchange(false)) idle += group.counted_bytes;
  });
  return idle >= metadata_bytes / kLeastIdleShare;
}

// Symbols belong to no one group.
size_t WithSymbols(size_t bytes) {
  return bytes + Symbols().counted_size().count();
}

}  // namespace

GroupPin MakeUnloadable(ClassGroup& group) {
  group.is_unloadable = true;
  GroupPin pin(group);
  MutexLock lock(list_mutex);
  group.next_unloadable = newest_group;
  newest_group = &group;
  return pin;
}

void NoteGrowth(Thread& thread, ClassGroup& group) {
  if (!group.is_unloadable) return;
  const size_t now = sizeof(group) + group.arena.footprint().count();
  const size_t total =
      WithSymbols(metadata_bytes += now - group.counted_bytes.exchange(now));
  group.has_grown = true;
  size_t passed = threshold;
  if (total >= passed &&
      threshold.compare_exchange_strong(passed,
                                        total + kReminderStep.count()) &&
      IsMuchIdle()) {
    // Retired code keeps its groups, and there may be no thread to free it.
    compiler::SweepCode(thread);
    memory::HastenUnloading(thread);
  }
}

void VisitGlobalRoots(RootVisitor visit) {
  VisitPermanentRoots(visit);
  VisitUnloadableRoots(visit, {});
  compiler::VisitCallSites(visit);
}

// Each share that takes part has to follow the whole list.
void VisitUnloadableRoots(RootVisitor visit, Share share) {
  constexpr size_t kMostShares = 4;
  share.count = std::min(share.count, kMostShares);
  if (share.index >= share.count) return;
  size_t number = 0;
  ForEachUnloadableGroup([&](ClassGroup& group) {
    if (share.Has(number++)) group.roots.Visit(visit);
  });
}

void VisitGlobalMarkingRoots(RootVisitor visit, Share share) {
  VisitPermanentRoots(visit, share);
  if (share.index != 0) return;
  ForEachUnloadableGroup([&](const ClassGroup& group) {
    if (group.pins != 0) VisitAnchor(group, visit);
  });
}

void VisitMarkingRoots(Thread& thread, RootVisitor visit) {
  VisitThreadRoots(thread, visit);
  if (newest_group == nullptr) return;
  JavaFrames frames = JavaFrames::OnStack(thread);
  for (JavaFrame frame; frames.Next(frame);) {
    const ClassGroup& group = *frame.method->holder->group;
    if (group.is_unloadable) VisitAnchor(group, visit);
  }
}

void VisitAnchoredRoots(Ref object, RootVisitor visit) {
  ClassGroup* group = nullptr;
  if (object.klass()->shape.kind != Shape::Kind::kMirror) {
    group = std::atomic_ref(object.At<Loader*>(pinned::kLoaderRecord)).load();
  } else if (const Class* klass = ClassOfMirror(object);
             klass->is_hidden && klass->group != klass->loader) {
    group = klass->group;
  }
  if (group != nullptr && group->is_unloadable) group->roots.Visit(visit);
}

void DropDeadGroups(GroupTest is_marked) {
  const std::vector<ClassGroup*> dead = UnlistDeadGroups(is_marked);
  if (dead.empty()) return;
  young_roots.Forget();
  DropFromClassTable(dead);
  bool has_module_edges = false;
  for (const ClassGroup* group : dead) {
    if (Loader* loader = group->as_loader) {
      ForgetConstraints(*loader);
      has_module_edges |= TheModuleGraph().Retire(*loader->modules);
    }
  }
  if (has_module_edges) ForgetDeadModules();
  dropped_groups.insert(dropped_groups.end(), dead.begin(), dead.end());
}

void FreeDroppedGroups() {
  for (const ClassGroup* group : std::exchange(dropped_groups, {})) {
    Free(group);
  }
  LastingMemory::Trim();
  threshold =
      std::max(kSmallestThreshold.count(), 2 * WithSymbols(surviving_bytes));
}

void CollectEverything(Thread& thread) {
  DropUnseenClasses(thread);
  compiler::SweepCode(thread);
  memory::Collect(thread, "System.gc()", memory::Manner::kFull);
}

}  // namespace tenon::vm
