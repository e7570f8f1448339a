// What each barrier set costs C++ while no collection is under way. An
// iteration moves 1,024 references from one array to another.

#include <cstddef>
#include <memory>

#include "barriers/card_barriers.h"
#include "barriers/load_reference_barriers.h"
#include "barriers/no_barriers.h"
#include "base/check.h"
#include "benchmark/benchmark.h"
#include "heap/heap.h"

namespace tenon::barriers {
namespace {

using Slot = heap::ScaledSlot;

constexpr size_t kLength = 1024;

class IdleCollector final : public LoadReferenceSupport<Slot> {
 public:
  explicit IdleCollector(heap::Heap& heap)
      : LoadReferenceSupport(heap, heap.snapshot()) {}

  void HealObject(heap::Object) override { TENON_UNREACHABLE(); }
  heap::Offset Evacuate(heap::Offset) override { TENON_UNREACHABLE(); }
};

struct Sets {
  Sets() {
    for (size_t i = 0; i < kLength; ++i) from[i].Store(heap->base(), arrays);
  }

  std::unique_ptr<heap::Heap> heap = heap::Heap::Create({.capacity = MiB(8)});
  heap::Offset arrays =
      heap->Claim(heap::RegionKind::kOld, KiB(16)).extent.begin;
  Slot* from = heap->At(arrays).address().As<Slot>();
  Slot* to = from + kLength;
  IdleCollector collector{*heap};

  NoBarriers<Slot> none;
  CardBarriers<Slot> card{*heap};
  LoadReferenceBarriers<Slot> load_reference{collector};
};

template <auto kSet>
void LoadAndStore(benchmark::State& state) {
  const Sets sets;
  const auto& set = sets.*kSet;
  for ([[maybe_unused]] auto iteration : state) {
    for (size_t i = 0; i < kLength; ++i) {
      set.Store(kHeapAccess, sets.to + i, set.Load(kHeapAccess, sets.from + i));
    }
  }
}
BENCHMARK(LoadAndStore<&Sets::none>)->Name("LoadAndStore/none");
BENCHMARK(LoadAndStore<&Sets::card>)->Name("LoadAndStore/card");
BENCHMARK(LoadAndStore<&Sets::load_reference>)
    ->Name("LoadAndStore/load_reference");

template <auto kSet>
void Copy(benchmark::State& state) {
  const Sets sets;
  for ([[maybe_unused]] auto iteration : state) {
    (sets.*kSet).Copy(sets.to, sets.from, kLength);
  }
}
BENCHMARK(Copy<&Sets::none>)->Name("Copy/none");
BENCHMARK(Copy<&Sets::card>)->Name("Copy/card");
BENCHMARK(Copy<&Sets::load_reference>)->Name("Copy/load_reference");

}  // namespace
}  // namespace tenon::barriers
