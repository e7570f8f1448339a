#ifndef TENON_COLLECTORS_CONCURRENT_VERIFIER_H_
#define TENON_COLLECTORS_CONCURRENT_VERIFIER_H_

#include <cinttypes>
#include <cstdint>
#include <vector>

#include "base/check.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/relocation.h"
#include "heap/client.h"
#include "heap/heap.h"
#include "heap/roots.h"

namespace tenon::collectors::concurrent {

// Checks the heap while the world is stopped, and aborts with a description of
// the first fault. It writes nothing to the heap or its tables.
//
// Always: no mutator's root and no constant refers to from-space. That is the
// strong invariant. And each reachable slot refers to an object of a known
// class, in the used part of a region.
template <Client C>
class Verifier {
  using Offset = heap::Offset;
  using Slot = C::Slot;

 public:
  Verifier(heap::Heap& heap, C& client, const Relocation<C>& relocation,
           const char* when)
      : heap_(heap), client_(client), relocation_(relocation), when_(when) {}

  void CheckStrongInvariant() {
    const auto check = [&](Slot* root) {
      const Offset target = root->Load(heap_.base());
      Require(!IsInFromSpace(target), "a thread holds from-space", target);
    };
    client_.ForEachMutator([&](heap::MutatorState& mutator) {
      client_.VisitRootsOf(mutator, RootUse::kUpdate, check);
    });
    heap::VisitConstants(client_, 0, check);
  }

  // For when no slot may refer to from-space. If `is_marked`, none may refer to
  // an object that the marking has not reached either.
  void CheckGraph(bool is_marked) {
    is_marked_ = is_marked;
    seen_.assign(heap_.BeginOf(heap_.used_limit()).value() / heap::kWordSize,
                 false);
    const auto follow = [this](Slot* slot) {
      Follow(slot->Load(heap_.base()));
      return true;
    };
    const heap::Roots<C> roots(heap_, client_);
    for (size_t i = 0; i < roots.CountPartitions(); ++i) {
      roots.Visit(i, [&](Slot* root) { follow(root); });
    }
    client_.VisitWeakRoots(follow);
    while (!unscanned_.empty()) {
      holder_ = unscanned_.back();
      unscanned_.pop_back();
      const heap::Object object = heap_.At(holder_);
      heap::ForEverySlot(client_.ShapeOf(object.header().class_index()), object,
                         follow);
    }
  }

 private:
  void Require(bool condition, const char* fault, Offset object) const {
    if (condition) [[likely]] {
      return;
    }
    const bool from_root = holder_.is_null();
    Fatal("heap verification failed %s: %s: object 0x%" PRIx64
          ", reached from %s 0x%" PRIx64 " (class %u)",
          when_, fault, object.value(), from_root ? "the roots" : "object",
          holder_.value(),
          from_root ? 0 : heap_.At(holder_).header().class_index());
  }

  bool IsInFromSpace(Offset object) const {
    return relocation_.IsInCollectionSet(object) &&
           !heap_.At(object).header().is_self_forwarded();
  }

  void Follow(Offset target) {
    if (target.is_null() || heap_.immortals().Contains(target)) return;
    Require(target >= heap_.BeginOf(heap_.first_region()) &&
                target < heap_.BeginOf(heap_.used_limit()),
            "outside the heap", target);
    if (seen_[target.value() / heap::kWordSize]) return;
    seen_[target.value() / heap::kWordSize] = true;

    const heap::Region& region = heap_.RegionOf(target);
    Require(!region.is_free() && target < region.top, "in free memory", target);
    Require(!IsInFromSpace(target), "in from-space", target);
    Require(!is_marked_ || !heap_.snapshot().IsUnreached(target),
            "missed by the marking", target);
    const heap::Header header = heap_.At(target).header();
    Require(!header.is_forwarded() && (!header.is_self_forwarded() ||
                                       relocation_.IsInCollectionSet(target)),
            "forwarded", target);
    Require(client_.IsClassIndex(header.class_index()), "unknown class",
            target);
    unscanned_.push_back(target);
  }

  heap::Heap& heap_;
  C& client_;
  const Relocation<C>& relocation_;
  const char* const when_;
  bool is_marked_ = false;
  std::vector<bool> seen_;
  std::vector<Offset> unscanned_;
  Offset holder_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_VERIFIER_H_
