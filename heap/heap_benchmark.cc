// Handing out memory, and searching the side tables.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "benchmark/benchmark.h"
#include "heap/heap.h"
#include "heap/mutator_allocator.h"

namespace tenon::heap {
namespace {

std::unique_ptr<Heap> NewHeap() {
  return Heap::Create({.capacity = MiB(64), .pretouched = MiB(64)});
}

// With the refills and the zeroing of a heap that is used again and again.
void Allocate(benchmark::State& state) {
  const std::unique_ptr<Heap> heap = NewHeap();
  MutatorAllocator allocator(*heap);
  MutatorState mutator;
  allocator.Attach(mutator);
  const auto size = static_cast<uint64_t>(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    uint64_t object = mutator.TryAllocate(size);
    if (object == 0) {
      object = allocator.TryAllocate(mutator, Bytes(size)).value();
    }
    if (object == 0) {
      MutatorAllocator::Retire(mutator);
      allocator.eden().Reset(Space::kUnlimited);
      for (RegionIndex i = heap->first_region(); i < heap->used_limit(); ++i) {
        if (!heap->region(i).is_free()) heap->Release(i);
      }
    }
    benchmark::DoNotOptimize(object);
  }
}
BENCHMARK(Allocate)->ArgName("bytes")->Arg(24)->Arg(4096);

// 32 MB of old objects, of which one card in so many is dirty.
void FindDirtyCards(benchmark::State& state) {
  const std::unique_ptr<Heap> heap = NewHeap();
  const Extent old = heap->Claim(RegionKind::kOldHumongous, MiB(32)).extent;
  const Bytes stride = Bytes(kCardSize) * static_cast<size_t>(state.range(0));
  for (Offset slot = old.begin; slot < old.end; slot += stride) {
    heap->cards().Mark(heap->At(slot).address().As());
  }
  for ([[maybe_unused]] auto iteration : state) {
    size_t runs = 0;
    for (Extent run = heap->cards().FindDirty(old); !run.empty();
         run = heap->cards().FindDirty({run.end, old.end})) {
      ++runs;
    }
    if (runs != old.size() / stride) state.SkipWithError("it missed cards");
  }
}
BENCHMARK(FindDirtyCards)->ArgName("one_in")->Arg(16)->Arg(4096);

// A megabyte of 32-byte objects.
void MarkAndDrain(benchmark::State& state) {
  const std::unique_ptr<Heap> heap = NewHeap();
  const Extent old = heap->Claim(RegionKind::kOldHumongous, MiB(1)).extent;
  for ([[maybe_unused]] auto iteration : state) {
    size_t pending = 0;
    for (Offset object = old.begin; object < old.end; object += Bytes(32)) {
      pending += heap->marks().TryMark(object);
    }
    heap->marks().Drain(old, [&](Offset) { --pending; });
    if (pending != 0) state.SkipWithError("it lost marks");
  }
}
BENCHMARK(MarkAndDrain);

}  // namespace
}  // namespace tenon::heap
