// Runs seeded random programs on a heap and on a model that is never collected,
// and compares the two graphs. Each thread has a graph of its own, and all of
// them raise one counter, which is a box that is replaced by swapping.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "collectors/concurrent/testing/fake_runtime.h"
#include "gtest/gtest.h"

namespace tenon::collectors::concurrent {

namespace {

using heap::Offset;
using enum heap::FakeClass;

// The other tests, and Java, have the other kind.
using Slot = heap::PointerSlot;

class RandomProgram : FakeThread<Slot> {
  using Thread = FakeThread<Slot>;

 public:
  RandomProgram(FakeRuntime<Slot>& runtime, uint32_t seed)
      : Thread(runtime), runtime_(runtime), random_(seed) {}

  // Returns how often it has raised the counter.
  uint32_t Run(int steps, uint64_t collections) {
    for (int step = 0;
         !testing::Test::HasFailure() &&
         (step < steps || runtime_.collector.usage().collections < collections);
         ++step) {
      runtime_.client.Poll();
      Step();
      if (step % 1000 == 0) Compare();
    }
    Compare();
    Repin(kNull);
    return raised_;
  }

 private:
  // A node's index is its object's id, and its identity hash. Node 0 is null.
  struct Node {
    heap::FakeClass klass;
    std::vector<uint32_t> edges;
  };
  // The shelf is an array that keeps a changing part of the graph for long.
  static constexpr size_t kShelf = 0;
  static constexpr size_t kPinned = 1;
  static constexpr size_t kNull = 2;
  static constexpr size_t kLocals = 24;

  size_t Below(size_t limit) { return random_() % limit; }
  size_t AnyLocal() { return kNull + 1 + Below(kLocals - kNull - 1); }
  size_t AnyHolder() { return Below(4) == 0 ? kShelf : AnyLocal(); }
  // Mostly short, at times split among workers, and now and then humongous.
  size_t AnyLength() {
    const size_t choice = Below(200);
    return Below(choice < 190 ? 50 : choice < 199 ? 2000 : 30'000);
  }

  void Step() {
    if (locals_[kShelf] == 0) return Allocate(kShelf, kArray, 1000);
    const size_t choice = Below(1000);
    if (choice < 300) return Allocate(AnyLocal(), kRecord, Below(6));
    if (choice < 320) return Allocate(AnyLocal(), kEmpty, 0);
    if (choice < 400) return Allocate(AnyLocal(), kBytes, AnyLength());
    if (choice < 440) return Allocate(AnyLocal(), kArray, AnyLength());
    if (choice < 800) return Write(AnyHolder(), AnyLocal());
    if (choice < 920) return Read(AnyHolder(), AnyLocal());
    if (choice < 930) return Copy(AnyHolder(), AnyHolder());
    choice < 999 ? Raise() : Repin(AnyLocal());
  }

  void SetLocal(size_t local, Offset object, uint32_t id) {
    Thread::SetLocal(local, object);
    locals_[local] = id;
  }
  std::vector<uint32_t>& EdgesOf(size_t local) {
    return nodes_[locals_[local]].edges;
  }

  void Allocate(size_t local, heap::FakeClass klass, size_t length) {
    const auto id = static_cast<uint32_t>(nodes_.size());
    const Offset object = New(klass, length, id);
    if (object.is_null()) return DropAll();
    At(object).set_header(At(object).header().WithHash(id));
    nodes_.push_back(
        {klass, std::vector<uint32_t>(klass == kBytes ? 0 : length)});
    SetLocal(local, object, id);
  }

  void DropAll() {
    Repin(kNull);
    for (size_t local = 0; local < kLocals; ++local) SetLocal(local, {}, 0);
  }

  void Write(size_t holder, size_t value) {
    if (EdgesOf(holder).empty()) return;
    const size_t index = Below(EdgesOf(holder).size());
    Store(SlotOf(Local(holder), index), Local(value));
    EdgesOf(holder)[index] = locals_[value];
  }

  void Read(size_t holder, size_t to) {
    if (EdgesOf(holder).empty()) return;
    const size_t index = Below(EdgesOf(holder).size());
    SetLocal(to, Load(SlotOf(Local(holder), index)), EdgesOf(holder)[index]);
  }

  void Copy(size_t to, size_t from) {
    const size_t count =
        std::min({EdgesOf(to).size(), EdgesOf(from).size(), size_t{20}});
    if (count == 0 || locals_[to] == locals_[from]) return;
    runtime_.barriers.Copy(SlotOf(Local(to), 0), SlotOf(Local(from), 0), count);
    std::copy_n(EdgesOf(from).begin(), count, EdgesOf(to).begin());
  }

  void Raise() {
    const Offset box = New(kRecord, 0);
    if (box.is_null()) return DropAll();
    Slot* const counter = SlotOf(Load(runtime_.client.roots.data()), 0);
    Offset old;
    do {
      old = Load(counter);
      IdOf(box) = old.is_null() ? 1 : IdOf(old) + 1;
    } while (!this->Swap(counter, old, box));
    ++raised_;
  }

  void Repin(size_t local) {
    if (!pinned_.is_null()) runtime_.heap->Unpin(pinned_);
    pinned_ = Local(local);
    SetLocal(kPinned, pinned_, locals_[local]);
    if (!pinned_.is_null()) runtime_.heap->Pin(pinned_);
  }

  // It heals what it reads, so most cycles must pass without it.
  void Compare() {
    ASSERT_EQ(Local(kPinned), pinned_);
    std::unordered_map<uint32_t, Offset> places = {{0, Offset()}};
    std::vector<std::pair<uint32_t, Offset>> pending;
    pending.reserve(kLocals);
    for (size_t i = 0; i < kLocals; ++i) {
      pending.emplace_back(locals_[i], Local(i));
    }
    while (!pending.empty()) {
      const auto [id, object] = pending.back();
      pending.pop_back();
      const auto [place, is_new] = places.emplace(id, object);
      ASSERT_EQ(place->second, object) << "node " << id << " is in two places";
      if (!is_new) continue;

      const Node& node = nodes_[id];
      ASSERT_EQ(At(object).header().hash(), id);
      ASSERT_EQ(At(object).header().class_index(),
                static_cast<uint32_t>(node.klass));
      ASSERT_TRUE(node.klass == kEmpty || IdOf(object) == id);
      for (size_t i = 0; i < node.edges.size(); ++i) {
        const Offset target = Load(SlotOf(object, i));
        if (node.edges[i] != 0 || !target.is_null()) {
          pending.emplace_back(node.edges[i], target);
        }
      }
    }
  }

  FakeRuntime<Slot>& runtime_;
  std::mt19937 random_;
  std::vector<Node> nodes_ = std::vector<Node>(1);
  std::vector<uint32_t> locals_ = std::vector<uint32_t>(kLocals);
  Offset pinned_;
  uint32_t raised_ = 0;
};

void RunPrograms(Options options, int thread_count) {
  // --gtest_shuffle --gtest_repeat=N explores other programs.
  const int seed = testing::GTEST_FLAG(shuffle)
                       ? testing::UnitTest::GetInstance()->random_seed()
                       : 0;
  options.verify = true;
  FakeRuntime<Slot> runtime(options);
  Slot* const holder = runtime.client.roots.data();
  {
    FakeThread<Slot> maker(runtime);
    maker.Store(holder, maker.New(kRecord, 1), barriers::kRootAccess);
  }
  std::atomic<uint32_t> raised = 0;
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (int i = 0; i < thread_count; ++i) {
    threads.emplace_back([&, i] {
      raised += RandomProgram(runtime, seed * 100 + i).Run(20'000, 30);
    });
  }
  for (std::thread& thread : threads) thread.join();
  const FakeThread<Slot> reader(runtime);
  EXPECT_EQ(reader.IdOf(reader.Load(reader.SlotOf(reader.Load(holder), 0))),
            raised);
}

TEST(RandomGraph, OneThreadThatTakesTheStepsItself) {
  RunPrograms({.max_heap_size = MiB(16),
               .concurrent_workers = 0,
               .stress_interval = 40},
              1);
}
TEST(RandomGraph, CyclesByTheHeuristics) {
  RunPrograms({.max_heap_size = MiB(8)}, 3);
}
TEST(RandomGraph, CyclesBackToBack) {
  RunPrograms({.max_heap_size = MiB(32),
               .concurrent_workers = 3,
               .stress_continuously = true},
              3);
}
TEST(RandomGraph, FailingEvacuation) {
  RunPrograms({.max_heap_size = MiB(32),
               .evacuation_failure_interval = 3,
               .stress_continuously = true},
              2);
}
TEST(RandomGraph, HeapThatRunsOut) {
  RunPrograms(
      {.max_heap_size = MiB(2), .workers = 3, .stress_continuously = true}, 4);
}
TEST(RandomGraph, TwoHeaps) {
  const auto run = [] {
    RunPrograms({.max_heap_size = MiB(16), .stress_continuously = true}, 2);
  };
  std::thread other(run);
  run();
  other.join();
}

}  // namespace

}  // namespace tenon::collectors::concurrent
