// Allocation and pauses, with the fake client. The argument is the number of
// workers.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "benchmark/benchmark.h"
#include "collectors/generational/testing/fake_runtime.h"

namespace tenon::collectors {

namespace {

using heap::Offset;
using enum heap::FakeClass;
using Runtime = FakeRuntime<heap::FakeClient<heap::ScaledSlot>>;

// Eden is large enough for a benchmark to hold offsets while it builds.
Options Roomy(const benchmark::State& state) {
  return {.initial_heap_size = MiB(768),
          .max_heap_size = MiB(768),
          .young_size = MiB(384),
          .pretouch = true,
          .workers = state.range(0)};
}

void CreateRuntime(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    Runtime runtime({.max_heap_size = GiB(8)});
    benchmark::DoNotOptimize(runtime.heap->base());
  }
}
BENCHMARK(CreateRuntime);

void AllocateGarbage(benchmark::State& state) {
  Runtime runtime({.max_heap_size = GiB(1),
                   .young_size = MiB(state.range(0)),
                   .workers = 1});
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(runtime.New(kRecord, 4));
  }
  state.SetBytesProcessed(state.iterations() * 32);
}
BENCHMARK(AllocateGarbage)->ArgName("eden_mb")->Arg(16)->Arg(256);

// Each builder leaves a graph of this many objects in root 0.
constexpr uint32_t kObjects = 1 << 21;

Offset NewTree(Runtime& runtime, uint32_t size) {
  if (size == 0) return {};
  const Offset node = runtime.New(kRecord, 2);
  runtime.Set(node, 0, NewTree(runtime, size / 2));
  runtime.Set(node, 1, NewTree(runtime, size / 2));
  return node;
}

void Tree(Runtime& runtime) {
  runtime.SetRoot(0, NewTree(runtime, kObjects - 1));
}

// The same tree, with its nodes all over eden: nearly each one is a cache miss.
void ScatteredTree(Runtime& runtime) {
  std::vector<Offset> nodes(kObjects);
  for (Offset& node : nodes) node = runtime.New(kRecord, 2);
  std::shuffle(nodes.begin(), nodes.end(), std::minstd_rand(nodes.size()));
  for (size_t i = 2; i < nodes.size(); ++i) {
    runtime.Set(nodes[i / 2], i % 2, nodes[i]);
  }
  runtime.SetRoot(0, nodes[1]);
}

// One worker would do it all, if the array were not split.
void WideArray(Runtime& runtime) {
  runtime.SetRoot(0, runtime.New(kArray, kObjects));
  for (size_t i = 0; i < kObjects; ++i) {
    runtime.NewInto(0, i, kBytes, i % 2 * 16);
  }
}

template <void (*kBuild)(Runtime&), void (Runtime::*kCollect)()>
void Pause(benchmark::State& state) {
  Runtime runtime(Roomy(state));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    runtime.SetRoot(0, {});
    runtime.Full();
    runtime.New(kBytes, KiB(400).count());
    kBuild(runtime);
    state.ResumeTiming();
    (runtime.*kCollect)();
  }
  state.SetItemsProcessed(state.iterations() * kObjects);
}

void ByWorkers(benchmark::Benchmark* benchmark) {
  benchmark->ArgName("workers")
      ->Arg(1)
      ->Arg(2)
      ->UseRealTime()
      ->Iterations(10)
      ->Unit(benchmark::kMillisecond);
}
BENCHMARK(Pause<Tree, &Runtime::Young>)->Name("Young/Tree")->Apply(ByWorkers);
BENCHMARK(Pause<ScatteredTree, &Runtime::Young>)
    ->Name("Young/ScatteredTree")
    ->Apply(ByWorkers);
BENCHMARK(Pause<WideArray, &Runtime::Young>)
    ->Name("Young/WideArray")
    ->Apply(ByWorkers);
BENCHMARK(Pause<Tree, &Runtime::Full>)->Name("Full/Tree")->Apply(ByWorkers);
BENCHMARK(Pause<ScatteredTree, &Runtime::Full>)
    ->Name("Full/ScatteredTree")
    ->Apply(ByWorkers);
BENCHMARK(Pause<WideArray, &Runtime::Full>)
    ->Name("Full/WideArray")
    ->Apply(ByWorkers);

// Pause time against live data.
void YoungByLiveData(benchmark::State& state) {
  Runtime runtime(Roomy(state));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    runtime.Young();
    for (int64_t i = 0; i < state.range(1); ++i) {
      runtime.SetRoot(i, NewTree(runtime, (1 << 18) - 1));
    }
    state.ResumeTiming();
    runtime.Young();
    std::ranges::fill(runtime.client.roots, heap::ScaledSlot{});
  }
}
BENCHMARK(YoungByLiveData)
    ->ArgNames({"workers", "trees"})
    ->ArgsProduct({{1, 2}, {1, 10}})
    ->UseRealTime()
    ->Iterations(10)
    ->Unit(benchmark::kMillisecond);

// Sixteen pauses, each after a tree that lives for one and one that stays. A
// threshold of 0 promotes both; the adaptive one should promote only the
// second, and not copy it fifteen times first.
void Tenuring(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    Runtime runtime({.max_heap_size = GiB(1),
                     .young_size = MiB(192),
                     .workers = 1,
                     .max_tenuring_age = state.range(0)});
    for (size_t i = 0; i < 16; ++i) {
      runtime.SetRoot(0, NewTree(runtime, (1 << 18) - 1));
      runtime.SetRoot(1 + i, NewTree(runtime, (1 << 16) - 1));
      runtime.Young();
    }
    const Usage usage = runtime.collector.usage();
    const size_t used = usage.used / MiB(1);
    state.SetIterationTime(static_cast<double>(usage.pause_nanoseconds) / 1e9);
    state.counters["used_mb"] = static_cast<double>(used);
  }
}
BENCHMARK(Tenuring)
    ->ArgName("threshold")
    ->Arg(0)
    ->Arg(15)
    ->UseManualTime()
    ->Iterations(2)
    ->Unit(benchmark::kMillisecond);

// A young pause after a store of an old object into each card of 200 MB.
void OldStores(benchmark::State& state) {
  constexpr size_t kLength = 50'000'000;
  Runtime runtime(Roomy(state));
  runtime.SetRoot(0, runtime.New(kArray, kLength));
  runtime.Full();
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    for (size_t i = 0; i < kLength; i += 100) {
      runtime.Set(runtime.Root(0), i, runtime.Root(0));
    }
    if (state.range(1) != 0) {
      runtime.collector.SwapCards();
      runtime.collector.SweepCards();
    }
    state.ResumeTiming();
    runtime.Young();
  }
}
BENCHMARK(OldStores)
    ->ArgNames({"workers", "refined"})
    ->ArgsProduct({{1}, {0, 1}})
    ->UseRealTime()
    ->Iterations(3)
    ->Unit(benchmark::kMillisecond);

// A young pause beside an old array of 50 million slots, of which some are new.
void SparseOldArray(benchmark::State& state) {
  constexpr size_t kLength = 50'000'000;
  Runtime runtime(Roomy(state));
  runtime.SetRoot(0, runtime.New(kArray, kLength));
  runtime.Full();
  const auto written = static_cast<size_t>(state.range(1));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    for (size_t i = 0; i < written; ++i) {
      runtime.NewInto(0, kLength / written * i, kBytes, 0);
    }
    state.ResumeTiming();
    runtime.Young();
  }
}
BENCHMARK(SparseOldArray)
    ->ArgNames({"workers", "written"})
    ->ArgsProduct({{1}, {0, 1000, 10'000, 100'000}})
    ->UseRealTime()
    ->Iterations(20)
    ->Unit(benchmark::kMicrosecond);

}  // namespace

}  // namespace tenon::collectors
