#include "heap/dependents.h"

#include <cstddef>
#include <cstdint>
#include <vector>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"
#include "heap/testing/fake_client.h"

namespace tenon::collectors {
namespace {

using heap::FakeClass;
using Slot = heap::ScaledSlot;

constexpr uint32_t kOwnerId = 1;
constexpr uint32_t kDependentId = 2;
constexpr uint32_t kCachedId = 3;

// There is one owner, which lives as long as the object with kOwnerId, and a
// cache that is kept for as long as the owner.
struct Owner {
  enum class State : uint8_t { kAlive, kDropped, kReleased };

  Slot anchor = {};
  Slot dependent = {};
  Slot cached = {};
  State state = State::kAlive;
};
constinit Owner owner;

struct OwningShape : heap::FakeShape<Slot> {
  using FakeShape::FakeShape;

  template <typename Visitor>
  void ForEachDependentRoot(heap::Object object, const Visitor& visit) const {
    if (IdOf(object) == kOwnerId) visit(&owner.dependent);
  }
};

struct OwningClient : heap::FakeClient<Slot> {
  using Shape = OwningShape;
  using Test = FunctionRef<bool(const Slot*)>;

  static Shape ShapeOf(uint32_t index) {
    return Shape(static_cast<FakeClass>(index));
  }
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  void VisitRoots(size_t partition, FunctionRef<void(Slot*)> visit) {
    VisitMarkingRoots(partition, visit);
    if (partition != 0 || owner.state != Owner::State::kAlive) return;
    for (Slot* root : {&owner.anchor, &owner.dependent, &owner.cached}) {
      visit(root);
    }
  }
  void VisitMarkingRoots(size_t partition, FunctionRef<void(Slot*)> visit) {
    FakeClient::VisitRoots(partition, visit);
  }
  static bool VisitCachedRoots(heap::Marking /*marking*/, int round,
                               Test is_marked, FunctionRef<void(Slot*)> visit) {
    if (round != 0 || !IsAlive(is_marked)) return false;
    visit(&owner.cached);
    return true;
  }
  static void DropDependents(Test is_marked) {
    if (!IsAlive(is_marked)) owner.state = Owner::State::kDropped;
  }
  static void ReleaseDependents() {
    if (owner.state == Owner::State::kDropped) {
      owner.state = Owner::State::kReleased;
    }
  }
  static bool IsAlive(Test is_marked) {
    return owner.state == Owner::State::kAlive && is_marked(&owner.anchor);
  }
};

// The parameter says whether the marking is concurrent.
class Dependents : public testing::TestWithParam<bool> {
 protected:
  Dependents() {
    owner = {};
    Make(owner.anchor, kOwnerId);
    Make(owner.dependent, kDependentId);
    Make(owner.cached, kCachedId);
    runtime_.client.roots[0] = owner.anchor;
    runtime_.client.weak_roots[0] = owner.dependent;
    runtime_.client.weak_roots[1] = owner.cached;
  }

  void Make(Slot& root, uint32_t id) {
    root.Store(runtime_.heap->base(), runtime_.New(FakeClass::kRecord, 1, id));
  }
  void Mark() {
    if (!GetParam()) return runtime_.Full();
    runtime_.collector.HastenMarking("Test");
    while (runtime_.old_phase() != OldCycle<OwningClient>::Phase::kIdle) {
      runtime_.Young();
    }
  }
  std::vector<uint32_t> Survivors() const {
    std::vector<uint32_t> ids;
    for (const Slot root : runtime_.client.weak_roots) {
      const heap::Offset object = root.Load(runtime_.heap->base());
      if (!object.is_null()) ids.push_back(runtime_.IdOf(object));
    }
    return ids;
  }

  FakeRuntime<OwningClient> runtime_{
      Options{.max_heap_size = MiB(8), .workers = 2, .verify = true}};
};

TEST_P(Dependents, LiveAsLongAsTheirOwner) {
  Mark();
  Mark();
  EXPECT_EQ(owner.state, Owner::State::kAlive);
  EXPECT_EQ(Survivors(), (std::vector{kDependentId, kCachedId}));

  runtime_.SetRoot(0, {});
  runtime_.Young();
  EXPECT_EQ(Survivors().size(), 2);
  Mark();
  EXPECT_EQ(owner.state, Owner::State::kReleased);
  EXPECT_TRUE(Survivors().empty());
}

TEST_P(Dependents, AreKeptByAnOwnerThatStaysYoung) {
  runtime_.Full();
  Make(owner.anchor, kOwnerId);
  runtime_.client.roots[0] = owner.anchor;
  runtime_.heap->Pin(runtime_.Root(0));
  Mark();
  EXPECT_EQ(Survivors(), (std::vector{kDependentId, kCachedId}));
}

INSTANTIATE_TEST_SUITE_P(FullAndConcurrent, Dependents, testing::Bool());

}  // namespace
}  // namespace tenon::collectors
