#include "vm/collection/java_client.h"

#include <algorithm>
#include <optional>

#include "base/check.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/classes/unloading.h"
#include "vm/collection/requests.h"
#include "vm/collection/soft_references.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_table.h"
#include "vm/core/roots.h"
#include "vm/core/safepoints.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/memory/young_roots.h"
#include "vm/objects/known.h"
#include "vm/objects/pending_references.h"
#include "vm/settings/class_options.h"
#include "vm/stacks/thread_roots.h"

namespace tenon::vm::memory {

namespace {

Ref RefTo(heap::Object object) {
  return Ref((object.address() - heap_base).count() >> heap::kWordShift);
}

template <typename Slot>
Slot* AsSlot(Ref* root) {
  return reinterpret_cast<Slot*>(root);
}

template <typename Slot>
auto SkippingNull(FunctionRef<void(Slot*)> visit) {
  return [visit](Ref* root) {
    if (*root) visit(AsSlot<Slot>(root));
  };
}

template <typename Slot>
auto TestingAnchors(FunctionRef<bool(const Slot*)> is_marked) {
  return [is_marked](const ClassGroup& group) {
    return !group.is_unloadable ||
           is_marked(reinterpret_cast<Slot*>(group.anchor.load()));
  };
}

// Several for each processor, so that workers finish together.
size_t CountShares() {
  constexpr int kSharesEach = 8;
  constexpr int kMostShares = 256;
  return std::min(kSharesEach * AvailableProcessors(), kMostShares);
}

void VisitNoted(bool is_weak, RootVisitor visit, Share share) {
  if (is_weak) return VisitNotedWeakRoots(visit, share);
  VisitNotedRoots(visit, share);
  VisitUnloadableRoots(visit, share);
  compiler::VisitRootsOfCode(visit, share);
}

YoungRoots& ListOf(heap::RootRound round) {
  return round.is_weak ? young_weak_roots : young_roots;
}

}  // namespace

template <typename S>
void JavaShapeOf<S>::VisitAnchoredRoots(heap::Object object,
                                        FunctionRef<void(Slot*)> visit) {
  vm::VisitAnchoredRoots(RefTo(object), SkippingNull(visit));
}

template <typename S>
heap::ReferenceKind JavaShapeOf<S>::ReferenceKindOf(
    heap::Object reference) const {
  switch (kind_) {
    case Kind::kSoftReference:
      return soft_reference_waivers != 0 || IsLongUnused(RefTo(reference))
                 ? heap::ReferenceKind::kWeak
                 : heap::ReferenceKind::kSoft;
    case Kind::kWeakReference:
      return heap::ReferenceKind::kWeak;
    case Kind::kPhantomReference:
      return heap::ReferenceKind::kPhantom;
    default:
      // Once enqueued, it has a `next` and holds its referent for the
      // finalizer.
      return reference.FieldAt<Slot>(pinned::ReferenceNext(sizeof(Slot)))
                         ->bits == 0
                 ? heap::ReferenceKind::kFinal
                 : heap::ReferenceKind::kStrong;
  }
}

template <typename S>
bool JavaClientOf<S>::IsClassIndex(uint32_t class_index) {
  return class_index < ClassIndexLimit() && class_table[class_index] != nullptr;
}

template <typename S>
S* JavaClientOf<S>::SharedSlotOf(heap::Object record) {
  return class_table[record.header().class_index()] == known::string.IfLoaded()
             ? record.FieldAt<Slot>(pinned::kStringValue)
             : nullptr;
}

template <typename S>
void JavaClientOf<S>::WithWorldStopped(const char* reason,
                                       FunctionRef<void()> pause) {
  const StoppedWorld stopped(StoppedWorld::Length::kAny, reason);
  if (shares_ == 1) shares_ = CountShares();
  threads_.clear();
  ForEachThread([this](Thread& thread) { threads_.push_back(&thread); });
  pause();
}

template <typename S>
void JavaClientOf<S>::ForEachMutator(
    FunctionRef<void(heap::MutatorState&)> visit) const {
  for (Thread* thread : threads_) visit(thread->mutator);
}

template <typename S>
void JavaClientOf<S>::VisitRoots(size_t partition,
                                 FunctionRef<void(Slot*)> visit) const {
  const auto visit_root = SkippingNull(visit);
  if (partition >= shares_) {
    return VisitThreadRoots(*threads_[partition - shares_], visit_root);
  }
  VisitNoted(/*is_weak=*/false, visit_root, {partition, shares_});
  if (partition == 0) VisitUnnotedRoots(visit_root);
}

// The partitions are the unnoted roots, the threads' if they are strong, and
// last the noted ones, which come in the smallest pieces.
template <typename S>
size_t JavaClientOf<S>::BeginRound(heap::RootRound round) {
  // However few the processors, no share should be a large part of a pause.
  constexpr size_t kRootsInShare = 4096;
  constexpr size_t kMostShares = 1024;
  round_shares_ = std::clamp(ListOf(round).population() / kRootsInShare,
                             shares_, kMostShares);
  chunks_.reset();
  if (round.scope == heap::RootScope::kYoung && ListOf(round).is_complete()) {
    chunks_ = ListOf(round).BeginWithListed();
  } else if (round.scope != heap::RootScope::kAll) {
    ListOf(round).BeginWithAll();
  }
  return 1 + (round.is_weak ? 0 : threads_.size()) +
         chunks_.value_or(round_shares_);
}

template <typename S>
void JavaClientOf<S>::VisitRound(
    heap::RootRound round, size_t partition,
    FunctionRef<heap::Verdict(Slot*)> judge) const {
  const auto is_young = [judge](Ref* root) {
    const heap::Verdict verdict = judge(AsSlot<Slot>(root));
    if (verdict == heap::Verdict::kDead) *root = nullptr;
    return verdict == heap::Verdict::kYoung;
  };
  const auto visit = [&](Ref* root) {
    if (*root) is_young(root);
  };
  if (partition == 0) {
    return round.is_weak ? VisitUnnotedWeakRoots(visit)
                         : VisitUnnotedRoots(visit);
  }
  const size_t threads = round.is_weak ? 0 : threads_.size();
  if (partition <= threads) {
    return VisitThreadRoots(*threads_[partition - 1], visit);
  }
  const size_t part = partition - threads - 1;
  if (chunks_) return ListOf(round).VisitChunk(part, is_young);
  const auto visit_share = [&](RootVisitor visitor) {
    VisitNoted(round.is_weak, visitor, {part, round_shares_});
  };
  if (round.scope == heap::RootScope::kAll) return visit_share(visit);
  ListOf(round).Relist(visit_share, is_young);
}

template <typename S>
void JavaClientOf<S>::VisitMarkingRoots(size_t partition,
                                        FunctionRef<void(Slot*)> visit) const {
  if (partition < shares_) {
    VisitGlobalMarkingRoots(SkippingNull(visit), {partition, shares_});
  } else {
    vm::VisitMarkingRoots(*threads_[partition - shares_], SkippingNull(visit));
  }
}

template <typename S>
bool JavaClientOf<S>::VisitCachedRoots(heap::Marking marking, int round,
                                       FunctionRef<bool(const Slot*)> is_marked,
                                       FunctionRef<void(Slot*)> visit) {
  return compiler::ReviewCode(marking == heap::Marking::kInOnePause, round,
                              TestingAnchors(is_marked), SkippingNull(visit));
}

template <typename S>
void JavaClientOf<S>::DropDependents(FunctionRef<bool(const Slot*)> is_marked) {
  compiler::FreeUnreviewedCode();
  DropDeadGroups(TestingAnchors(is_marked));
}

template <typename S>
void JavaClientOf<S>::ReleaseDependents() {
  FreeDroppedGroups();
}

template <typename S>
void JavaClientOf<S>::VisitWeakRoots(FunctionRef<bool(Slot*)> survives) {
  vm::VisitWeakRoots([&](Ref* root) {
    if (*root && !survives(AsSlot<Slot>(root))) *root = nullptr;
  });
}

template <typename S>
void JavaClientOf<S>::Enqueue(std::span<const heap::Object> references) {
  Link(references, nullptr);
  EnqueueLinked(references.front(), references.back());
}

template <typename S>
void JavaClientOf<S>::Link(std::span<const heap::Object> batch,
                           const heap::Object* before) {
  Ref chain = before != nullptr ? RefTo(*before) : nullptr;
  for (const heap::Object object : batch) {
    const Ref reference = RefTo(object);
    if (reference.klass()->shape.kind == vm::Shape::Kind::kFinalReference) {
      Store(&reference.At<HeapSlot>(pinned::ReferenceNext()), reference);
    }
    Store(&reference.At<HeapSlot>(pinned::Discovered()), chain);
    chain = reference;
  }
}

template <typename S>
void JavaClientOf<S>::EnqueueLinked(heap::Object first, heap::Object last) {
  AddPendingReferences(RefTo(last), RefTo(first));
}

template <typename S>
void JavaClientOf<S>::AfterCollection(heap::CollectionEnd end) {
  // An archive holds no time, and its dumper can have no other thread.
  if (IsMakingArchive()) return;
  AgeSoftReferences(end.free);
  PostponePeriodicCollections(end.was_whole_heap);
}

template <typename S>
void JavaClientOf<S>::WhileSafe(FunctionRef<void()> action) {
  // The collector's own thread could be waiting for this one to let go.
  if (IsHoldingOffPauses()) Fatal("an allocation while the world is stopped");
  const SafeScope safe(*Thread::Current());
  action();
}

template <typename S>
heap::PauseTimes JavaClientOf<S>::Pause(const char* reason,
                                        FunctionRef<void()> prepare,
                                        FunctionRef<void()> pause,
                                        Errand errand) {
  const NoPauseScope no_pause;
  prepare();
  SetSafeThreadsAside();

  const auto body = [errand](Thread& thread) { errand(thread.mutator); };
  std::optional<vm::Errand> sent;
  heap::PauseTimes times;
  const int64_t start = MonotonicNanoseconds();
  {
    const StoppedWorld stopped(StoppedWorld::Length::kBrief, reason);
    times.stopped = MonotonicNanoseconds() - start;
    pause();
    sent.emplace(body);
    times.resumed = MonotonicNanoseconds() - start;
  }
  return times;
}

template <typename S>
void JavaClientOf<S>::Handshake(Errand errand) {
  const NoPauseScope no_pause;
  const auto body = [errand](Thread& thread) { errand(thread.mutator); };
  const vm::Errand sent(body);
}

template <typename S>
void JavaClientOf<S>::VisitRootsOf(heap::MutatorState& mutator, RootUse use,
                                   FunctionRef<void(Slot*)> visit) {
  static_assert(offsetof(Thread, mutator) == 0);
  Thread& thread = reinterpret_cast<Thread&>(mutator);
  if (use == RootUse::kMark) {
    vm::VisitMarkingRoots(thread, SkippingNull(visit));
  } else {
    VisitThreadRoots(thread, SkippingNull(visit));
  }
}

template <typename S>
void JavaClientOf<S>::VisitSharedRoots(RootUse use,
                                       FunctionRef<void(Slot*)> visit) {
  if (use == RootUse::kMark) {
    VisitGlobalMarkingRoots(SkippingNull(visit));
  } else {
    VisitGlobalRoots(SkippingNull(visit));
  }
}

template <typename S>
size_t JavaClientOf<S>::VisitConstants(size_t first,
                                       FunctionRef<void(Slot*)> visit) {
  return compiler::VisitConstants(SkippingNull(visit), first);
}

template class JavaShapeOf<heap::ScaledSlot>;
template class JavaClientOf<heap::ScaledSlot>;
template class JavaShapeOf<heap::WideSlot>;
template class JavaClientOf<heap::WideSlot>;

}  // namespace tenon::vm::memory
