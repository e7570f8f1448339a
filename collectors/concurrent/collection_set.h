#ifndef TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_
#define TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_

#include <cstddef>
#include <utility>
#include <vector>

#include "collectors/concurrent/client.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/relocation.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// The regions that a cycle evacuates, and the constants that refer into them.
//
// Constants have no barrier, so their objects have to move in the pause that
// sets kMoving. They are listed before it, and a region that would make that
// list too costly is left for another cycle. So the pause does not grow with
// the amount of compiled code.
template <Client C>
class CollectionSet {
  using Candidate = Heuristics::Candidate;
  using Slot = C::Slot;

 public:
  CollectionSet(heap::Heap& heap, C& client, Relocation<C>& relocation)
      : heap_(heap), client_(client), relocation_(relocation) {}

  const std::vector<Candidate>& members() const { return members_; }
  Bytes live() const {
    Bytes total;
    for (const Candidate& member : members_) total += member.live;
    return total;
  }

  // Takes the candidates in order. The barriers do not heed the set yet.
  void Admit(std::vector<Candidate> candidates, bool is_limited) {
    members_ = std::move(candidates);
    for (const Candidate& member : members_) Set(member.region, true);
    std::vector<Bytes> costs(heap_.region_count());
    listed_ = heap::VisitConstants(client_, 0, [&](Slot* constant) {
      const heap::Offset target = constant->Load(heap_.base());
      if (!relocation_.IsInCollectionSet(target)) return;
      constants_.push_back(constant);
      const heap::Object object = heap_.At(target);
      costs[heap_.IndexOf(target)] +=
          kCostOfSlot +
          client_.ShapeOf(object.header().class_index()).SizeOf(object);
    });
    if (!is_limited) return;

    Bytes budget = kMostCost;
    std::erase_if(members_, [&](const Candidate& member) {
      const bool is_too_costly = costs[member.region] > budget;
      if (is_too_costly) {
        Set(member.region, false);
      } else {
        budget -= costs[member.region];
      }
      return is_too_costly;
    });
    std::erase_if(constants_, [&](const Slot* constant) {
      return !relocation_.IsInCollectionSet(constant->Load(heap_.base()));
    });
  }

  void HealConstants() {
    for (Slot* constant : constants_) relocation_.Heal(constant);
    constants_.clear();
    heap::VisitConstants(client_, listed_,
                         [&](Slot* newcomer) { relocation_.Heal(newcomer); });
  }

  // Returns the former members.
  std::vector<Candidate> Dissolve() {
    for (const Candidate& member : members_) Set(member.region, false);
    return std::exchange(members_, {});
  }

 private:
  // In bytes that could be copied in the same time.
  static constexpr Bytes kCostOfSlot = Bytes(512);
  static constexpr Bytes kMostCost = KiB(512);

  void Set(heap::RegionIndex region, bool is_in) {
    relocation_.SetInCollectionSet(
        {heap_.BeginOf(region), heap_.BeginOf(region + 1)}, is_in);
  }

  heap::Heap& heap_;
  C& client_;
  Relocation<C>& relocation_;
  std::vector<Candidate> members_;
  std::vector<Slot*> constants_;
  size_t listed_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_
