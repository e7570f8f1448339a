// What each technique of the copy loop gains: every "Without" has a "With" of
// the same graph and number of workers.

#include <cstdint>
#include <span>

#include "benchmark/benchmark.h"
#include "evacuation/testing/fake_evacuation.h"
#include "evacuation/testing/schedule.h"

namespace tenon::evacuation {

namespace {

using heap::FakeClass;
using heap::Object;
using heap::ObjectKind;
using Slot = heap::ScaledSlot;
using Layout = heap::FakeShape<Slot>;

// As in a VM, a class is reached through a table.
struct Class {
  FakeClass what;
};
constexpr Class kClasses[] = {{FakeClass::kEmpty},
                              {FakeClass::kBytes},
                              {FakeClass::kRecord},
                              {FakeClass::kArray}};
const Class* volatile class_table[] = {nullptr, &kClasses[0], &kClasses[1],
                                       &kClasses[2], &kClasses[3]};

// The two techniques that lie in how the loop uses the client's answers are
// turned off by a client that spoils them.
enum class Flaw : uint8_t { kNone, kDecodesEachTime, kScansLeaves };

template <Flaw kFlaw>
class TableShape {
 public:
  explicit TableShape(uint32_t index) : index_(index), class_(Decode()) {}

  ObjectKind kind() const {
    const ObjectKind kind = layout().kind();
    return kFlaw == Flaw::kScansLeaves && kind == ObjectKind::kLeaf
               ? ObjectKind::kRecord
               : kind;
  }
  Bytes SizeOf(Object object) const { return layout().SizeOf(object); }
  template <typename Visitor>
  void ForEachSlot(Object object, const Visitor& visit) const {
    if (kFlaw == Flaw::kScansLeaves &&
        Layout(Decode()).kind() == ObjectKind::kLeaf) {
      return;
    }
    layout().ForEachSlot(object, visit);
  }
  static std::span<Slot> Elements(Object array) {
    return Layout::Elements(array);
  }
  static Slot* Referent(Object object) { return Layout::Referent(object); }
  heap::ReferenceKind ReferenceKindOf(Object object) const {
    return layout().ReferenceKindOf(object);
  }

 private:
  FakeClass Decode() const { return class_table[index_]->what; }
  Layout layout() const {
    return Layout(kFlaw == Flaw::kDecodesEachTime ? Decode() : class_);
  }

  uint32_t index_;
  FakeClass class_;
};

template <Flaw kFlaw>
struct TableClient : heap::FakeClient<Slot> {
  using Shape = TableShape<kFlaw>;
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  static Shape ShapeOf(uint32_t class_index) { return Shape(class_index); }
};

enum class Graph : uint8_t {
  kWideArrays,
  kOneArray,
  kTree,
  kScatteredTree,
  kTexts,
};
using enum Graph;

template <typename Heap>
heap::Offset Build(Heap& fake, Graph graph) {
  constexpr uint32_t kNodes = (1 << 20) - 1;
  switch (graph) {
    case kWideArrays:
      return fake.NewWideArrays(16, 100'000);
    case kOneArray:
      return fake.NewWideArrays(1, 1'600'000);
    case kTree:
      return fake.NewTree(kNodes);
    case kScatteredTree:
      return fake.NewScatteredTree(kNodes);
    case kTexts:
      return fake.NewTexts(kNodes / 2, 1000);
  }
  return {};
}

struct Setting {
  Graph graph;
  int workers = 1;
  bool promotes = false;
  bool deduplicates = false;
};

template <Techniques kUses = Techniques{}, Flaw kFlaw = Flaw::kNone>
void Copy(benchmark::State& state, Setting setting) {
  FakeHeap<TableClient<kFlaw>> fake(
      {.capacity = MiB(160), .pretouched = MiB(160), .huge_pages = true});
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    fake.Clear();
    fake.SetRoot(Build(fake, setting.graph));
    // Garbage, which pushes the graph out of the caches.
    for (int i = 0; i < 128; ++i) fake.New(FakeClass::kBytes, 400'000);
    LeafTable leaves(*fake.heap);
    Plan plan = fake.Prepare(setting.workers, setting.promotes ? 0 : 1);
    if (setting.deduplicates) plan.leaves = &leaves;
    state.ResumeTiming();
    const size_t copied =
        fake.template Evacuate<kUses>(plan).total_copied() / MiB(1);
    state.counters["copied_mb"] = static_cast<double>(copied);
  }
}

template <Techniques kUses>
void Count(benchmark::State& state, Graph graph) {
  CountedHeap fake({.capacity = MiB(160)});
  for ([[maybe_unused]] auto iteration : state) {
    fake.SetRoot(Build(fake, graph));
    const Schedule schedule =
        CountSchedule<kUses>(fake, static_cast<int>(state.range(0)));
    state.counters = {{"work", schedule.work},
                      {"chain", schedule.longest_chain},
                      {"speedup", schedule.speedup},
                      {"imbalance", schedule.imbalance}};
  }
}

// A task's way through the private stack, or through the locked shelf.
void Queue(benchmark::State& state, bool shelves) {
  WorkQueue queue;
  for ([[maybe_unused]] auto iteration : state) {
    if (shelves) {
      queue.Offer(Task{}, 1);
      queue.TakeFrom(queue);
    } else {
      queue.Push(Task{});
    }
    benchmark::DoNotOptimize(queue.Pop());
  }
}

void Register() {
  const auto copy = [](const char* name, auto* function, Setting setting) {
    benchmark::RegisterBenchmark(name, function, setting)
        ->UseRealTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
  };
  copy("With/WideArrays/1", Copy<>, {kWideArrays});
  copy("Without/DecodingOnce/WideArrays/1",
       Copy<Techniques{}, Flaw::kDecodesEachTime>, {kWideArrays});
  copy("Without/SkippingLeaves/WideArrays/1",
       Copy<Techniques{}, Flaw::kScansLeaves>, {kWideArrays});
  copy("Without/CachedState/WideArrays/1",
       Copy<Techniques{.cached_state = false}>, {kWideArrays});
  copy("Deduplicating/WideArrays/1", Copy<>,
       {.graph = kWideArrays, .deduplicates = true});
  copy("With/WideArrays/2", Copy<>, {kWideArrays, 2});
  copy("Without/SparingCards/WideArrays/2",
       Copy<Techniques{.sparing_cards = false}>, {kWideArrays, 2});
  copy("Without/LargeBuffers/WideArrays/2",
       Copy<Techniques{.large_buffers = false}>, {kWideArrays, 2});
  copy("Without/Leasing/WideArrays/2", Copy<Techniques{.leasing = false}>,
       {kWideArrays, 2});
  copy("With/OneArray/2", Copy<>, {kOneArray, 2});
  copy("Without/Splitting/OneArray/2", Copy<Techniques{.splitting = false}>,
       {kOneArray, 2});
  copy("With/Tree/1", Copy<>, {kTree});
  copy("With/Tree/2", Copy<>, {kTree, 2});
  copy("Without/Leasing/Tree/2", Copy<Techniques{.leasing = false}>,
       {kTree, 2});
  copy("Without/Stealing/Tree/2", Copy<Techniques{.stealing = false}>,
       {kTree, 2});
  copy("With/ScatteredTree/1", Copy<>, {kScatteredTree});
  copy("Without/Prefetching/ScatteredTree/1",
       Copy<Techniques{.prefetching = false}>, {kScatteredTree});
  copy("With/ScatteredTree/2", Copy<>, {kScatteredTree, 2});
  copy("Without/Leasing/ScatteredTree/2", Copy<Techniques{.leasing = false}>,
       {kScatteredTree, 2});
  copy("With/Texts/1", Copy<>, {.graph = kTexts, .promotes = true});
  copy("Deduplicating/Texts/1", Copy<>,
       {.graph = kTexts, .promotes = true, .deduplicates = true});

  benchmark::RegisterBenchmark("Queue/Stack", Queue, false);
  benchmark::RegisterBenchmark("Queue/Shelf", Queue, true);

  const auto count = [](const char* name, auto* function, Graph graph) {
    benchmark::RegisterBenchmark(name, function, graph)
        ->RangeMultiplier(4)
        ->Range(4, 64)
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  };
  count("Count/WideArrays/Split", Count<Techniques{}>, kWideArrays);
  count("Count/WideArrays/Whole", Count<Techniques{.splitting = false}>,
        kWideArrays);
  count("Count/Tree", Count<Techniques{}>, kTree);
}

[[maybe_unused]] const bool kRegistered = (Register(), true);

}  // namespace

}  // namespace tenon::evacuation
