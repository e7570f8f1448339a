// Runs seeded random programs on a heap and on a model that is never collected,
// and compares the two graphs.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "collectors/generational/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using enum heap::FakeClass;

template <typename Slot>
class RandomProgram {
 public:
  RandomProgram(const Options& options, uint32_t seed)
      : runtime_(options),
        random_(seed),
        roots_(runtime_.client.roots.size()) {}

  void Run(int steps) {
    for (int step = 0; step < steps && !testing::Test::HasFailure(); ++step) {
      const uint64_t collections = runtime_.collector.usage().collections;
      Step();
      if (runtime_.collector.usage().collections != collections) Compare();
    }
    EXPECT_GT(runtime_.collector.usage().collections, 10U);
  }

 private:
  // A node's index is its object's id, and its identity hash. Node 0 is null.
  struct Node {
    heap::FakeClass klass;
    size_t length;
    std::vector<uint32_t> edges;
  };
  // Root 0 is an array that keeps a changing part of the graph alive for long.
  static constexpr size_t kShelf = 0;
  static constexpr size_t kPinned = 1;
  static constexpr size_t kShelfLength = 3000;

  size_t Below(size_t limit) { return random_() % limit; }
  size_t AnyRoot() { return 2 + Below(roots_.size() - 2); }
  size_t AnyHolder() { return Below(4) == 0 ? kShelf : AnyRoot(); }

  void Step() {
    if (roots_[kShelf] == 0) return Allocate(kShelf, kArray, kShelfLength);
    const size_t choice = Below(10'000);
    if (choice < 3000) return Allocate(AnyRoot(), kRecord, Below(6));
    if (choice < 3200) return Allocate(AnyRoot(), kEmpty, 0);
    if (choice < 4200) return Allocate(AnyRoot(), kBytes, AnyLength());
    if (choice < 4600) return Allocate(AnyRoot(), kArray, AnyLength());
    if (choice < 4700) return Allocate(AnyRoot(), kStrongReference, 2);
    if (choice < 8900) return Store(AnyHolder(), AnyRoot());
    if (choice < 9970) return Load(AnyHolder(), AnyRoot());
    if (choice < 9990) return Refine();
    if (choice < 9994) return Repin(AnyRoot());
    choice < 9999 ? runtime_.Young() : runtime_.Full();
  }

  // Mostly short, at times split among workers, and now and then humongous.
  size_t AnyLength() {
    const size_t choice = Below(100);
    return Below(choice < 90 ? 100 : choice < 98 ? 3000 : 40'000);
  }

  void Allocate(size_t root, heap::FakeClass klass, size_t length) {
    const auto id = static_cast<uint32_t>(nodes_.size());
    const Offset offset = runtime_.New(klass, length, id);
    if (offset.is_null()) return DropAll();
    const heap::Object object = runtime_.heap->At(offset);
    object.set_header(object.header().WithHash(id));
    if (klass == kBytes) {
      std::ranges::fill(BytesOf(offset, length), static_cast<uint8_t>(id));
    }
    nodes_.push_back(
        {klass, length, std::vector<uint32_t>(klass == kBytes ? 0 : length)});
    SetRoot(root, offset, id);
  }

  // A sweep may come long after its swap, or be overtaken by a collection.
  void Refine() {
    if (swapped_ && Below(2) == 0) return runtime_.collector.SweepCards();
    runtime_.collector.SwapCards();
    swapped_ = true;
  }

  void DropAll() {
    for (size_t root = 0; root < roots_.size(); ++root) {
      if (root != kPinned) SetRoot(root, {}, 0);
    }
    Repin(kShelf);
  }

  void SetRoot(size_t root, Offset object, uint32_t id) {
    runtime_.SetRoot(root, object);
    roots_[root] = id;
  }

  void Store(size_t holder, size_t value) {
    std::vector<uint32_t>& edges = nodes_[roots_[holder]].edges;
    if (edges.empty()) return;
    const size_t index = Below(edges.size());
    edges[index] = roots_[value];
    runtime_.Set(runtime_.Root(holder), index, runtime_.Root(value));
  }

  void Load(size_t holder, size_t to) {
    const std::vector<uint32_t>& edges = nodes_[roots_[holder]].edges;
    if (edges.empty()) return;
    const size_t index = Below(edges.size());
    SetRoot(to, runtime_.Get(runtime_.Root(holder), index), edges[index]);
  }

  void Repin(size_t root) {
    if (!pinned_.is_null()) runtime_.heap->Unpin(pinned_);
    pinned_ = runtime_.Root(root);
    SetRoot(kPinned, pinned_, roots_[root]);
    if (!pinned_.is_null()) runtime_.heap->Pin(pinned_);
  }

  std::span<uint8_t> BytesOf(Offset object, size_t length) {
    return {runtime_.heap->At(object).template FieldAt<uint8_t>(
                heap::FakeShape<Slot>::kBody),
            length};
  }

  void Compare() {
    ASSERT_EQ(runtime_.Root(kPinned), pinned_);
    std::unordered_map<uint32_t, Offset> places = {{0, Offset()}};
    std::vector<std::pair<uint32_t, Offset>> pending;
    pending.reserve(roots_.size());
    for (size_t i = 0; i < roots_.size(); ++i) {
      pending.emplace_back(roots_[i], runtime_.Root(i));
    }
    while (!pending.empty()) {
      const auto [id, offset] = pending.back();
      pending.pop_back();
      const auto [place, is_new] = places.emplace(id, offset);
      ASSERT_EQ(place->second, offset) << "node " << id << " is in two places";
      if (!is_new) continue;

      const Node& node = nodes_[id];
      const heap::Header header = runtime_.heap->At(offset).header();
      ASSERT_EQ(header.hash(), id);
      ASSERT_EQ(header.class_index(), static_cast<uint32_t>(node.klass));
      if (node.klass == kBytes) {
        ASSERT_EQ(std::ranges::count(BytesOf(offset, node.length),
                                     static_cast<uint8_t>(id)),
                  node.length);
      }
      for (size_t i = 0; i < node.edges.size(); ++i) {
        const Offset target = runtime_.Get(offset, i);
        if (node.edges[i] != 0 || !target.is_null()) {
          pending.emplace_back(node.edges[i], target);
        }
      }
    }
  }

  FakeRuntime<heap::FakeClient<Slot>> runtime_;
  std::mt19937 random_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<uint32_t> roots_;
  Offset pinned_;
  bool swapped_ = false;
};

// The parameter is the number of workers.
class RandomGraph : public testing::TestWithParam<int> {
 protected:
  template <typename Slot = heap::ScaledSlot>
  static void Run(Options options) {
    // --gtest_shuffle --gtest_repeat=N explores other programs.
    const int varying = testing::GTEST_FLAG(shuffle)
                            ? testing::UnitTest::GetInstance()->random_seed()
                            : 0;
    const auto seed = static_cast<uint32_t>(varying * 100 + GetParam());
    SCOPED_TRACE("seed " + std::to_string(seed));
    options.workers = GetParam();
    options.verify = true;
    RandomProgram<Slot>(options, seed).Run(40'000);
  }
};

TEST_P(RandomGraph, RoomyHeap) {
  Run({.max_heap_size = MiB(16),
       .concurrent_marking = false,
       .max_tenuring_age = 2});
}
TEST_P(RandomGraph, PointerSlots) {
  Run<heap::PointerSlot>({.max_heap_size = MiB(8), .max_tenuring_age = 1});
}
TEST_P(RandomGraph, HeapThatRunsOut) { Run({.max_heap_size = MiB(2)}); }
TEST_P(RandomGraph, FailingEvacuation) {
  Run({.max_heap_size = MiB(16),
       .max_tenuring_age = 3,
       .evacuation_failure_interval = 3});
}

constinit const Options kAlwaysMarking{.max_heap_size = MiB(12),
                                       .young_size = KiB(512),
                                       .concurrent_workers = 2,
                                       .marking_threshold_percentage = 0,
                                       .max_tenuring_age = 1};

TEST_P(RandomGraph, ConcurrentCycles) { Run(kAlwaysMarking); }
TEST_P(RandomGraph, LateMarkingAndFailingEvacuation) {
  Options options = kAlwaysMarking;
  options.concurrent_workers = 0;
  options.evacuation_failure_interval = 20;
  Run(options);
}

INSTANTIATE_TEST_SUITE_P(Workers, RandomGraph, testing::Values(1, 2, 3, 8, 16));

}  // namespace

}  // namespace tenon::collectors
