#ifndef TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_
#define TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

#include "collectors/concurrent/client.h"
#include "collectors/concurrent/common.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// The regions that a cycle evacuates, and the constants that refer into them.
//
// Constants have no barrier, so their objects have to move in the pause that
// sets kMoving. They are listed before it, and a region that would make that
// list too costly stays where it is. So the pause does not grow with
// the amount of compiled code.
template <Client C>
class CollectionSet {
  using Slot = C::Slot;

 public:
  explicit CollectionSet(Common<C>& common)
      : heap_(common.heap),
        client_(common.client),
        regions_(common.regions),
        relocation_(common.relocation) {}

  const std::vector<Candidate>& members() const { return members_; }
  bool has_old() const { return has_old_; }

  // Takes the candidates in order, and returns those that it leaves out. The
  // barriers do not heed the set yet.
  std::vector<Candidate> Admit(std::vector<Candidate> candidates,
                               bool is_limited) {
    members_ = std::move(candidates);
    for (const Candidate& member : members_) Set(member.region, true);
    std::unordered_map<heap::RegionIndex, Bytes> costs;
    listed_ = heap::VisitConstants(client_, 0, [&](Slot* constant) {
      const heap::Offset target = constant->Load(heap_.base());
      if (!relocation_.IsInCollectionSet(target)) return;
      constants_.push_back(constant);
      const heap::Object object = heap_.At(target);
      costs[heap_.IndexOf(target)] +=
          kCostOfSlot +
          client_.ShapeOf(object.header().class_index()).SizeOf(object);
    });

    std::vector<Candidate> refused;
    Bytes budget = kMostCost;
    std::erase_if(members_, [&](const Candidate& member) {
      const auto cost = costs.find(member.region);
      if (!is_limited || cost == costs.end()) return false;
      if (cost->second <= budget) {
        budget -= cost->second;
        return false;
      }
      Set(member.region, false);
      refused.push_back(member);
      return true;
    });
    std::erase_if(constants_, [&](const Slot* constant) {
      return !relocation_.IsInCollectionSet(constant->Load(heap_.base()));
    });
    has_old_ = std::ranges::any_of(members_, [&](const Candidate& member) {
      return regions_.AgeOf(member.region) == Age::kOld;
    });
    return refused;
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
    relocation_.SetInCollectionSet(regions_.ExtentOf(region), is_in);
  }

  heap::Heap& heap_;
  C& client_;
  Regions& regions_;
  Relocation<C>& relocation_;
  std::vector<Candidate> members_;
  std::vector<Slot*> constants_;
  size_t listed_ = 0;
  bool has_old_ = false;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_COLLECTION_SET_H_
