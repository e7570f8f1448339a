#ifndef TENON_EVACUATION_TESTING_FAKE_EVACUATION_H_
#define TENON_EVACUATION_TESTING_FAKE_EVACUATION_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "evacuation/evacuator.h"
#include "heap/mutator_allocator.h"
#include "heap/testing/fake_client.h"

namespace tenon::evacuation {

// A heap that collects only when it is told to, and some graphs to fill it
// with.
template <typename Client>
struct FakeHeap {
  using Offset = heap::Offset;
  using Slot = Client::Slot;
  using Layout = heap::FakeShape<Slot>;
  using enum heap::FakeClass;

  explicit FakeHeap(const heap::Heap::Config& config)
      : heap(heap::Heap::Create(config)) {}

  Offset New(heap::FakeClass klass, uint32_t length, uint32_t id = 0) {
    const Layout layout(klass);
    const Offset object =
        allocator.TryAllocate(client.mutators[0], layout.SizeFor(length));
    layout.Initialize(heap->At(object), id, length);
    return object;
  }
  std::span<Slot> SlotsOf(Offset object) const {
    return Layout::Elements(heap->At(object));
  }
  uint32_t IdOf(Offset object) const { return Layout::IdOf(heap->At(object)); }
  void Store(Slot& slot, Offset value) const {
    slot.Store(heap->base(), value);
  }
  Offset Load(Slot slot) const { return slot.Load(heap->base()); }
  Offset Root() const { return Load(client.roots[0]); }
  void SetRoot(Offset object) { Store(client.roots[0], object); }

  // Its element i is `make(i)`.
  template <typename Make>
  Offset NewArray(uint32_t length, const Make& make) {
    const Offset array = New(kArray, length);
    for (uint32_t i = 0; i < length; ++i) Store(SlotsOf(array)[i], make(i));
    return array;
  }

  // What the WideArrays benchmark keeps alive: rows of leaves of two sizes.
  Offset NewWideArrays(uint32_t rows, uint32_t width) {
    return NewArray(rows, [&](uint32_t) {
      return NewArray(width,
                      [&](uint32_t i) { return New(kBytes, i % 2 * 16, i); });
    });
  }

  // Records that each have a leaf of their own, with few different contents.
  Offset NewTexts(uint32_t count, uint32_t different) {
    return NewArray(count, [&](uint32_t i) {
      const Offset text = New(kRecord, 1, Client::kTextId);
      Store(SlotsOf(text)[0], New(kBytes, 48, i % different));
      return text;
    });
  }

  // Each node is allocated before its children.
  Offset NewTree(uint32_t size) {
    if (size == 0) return {};
    const Offset node = New(kRecord, 2);
    for (Slot& child : SlotsOf(node)) Store(child, NewTree(size / 2));
    return node;
  }

  // The same tree, with its nodes all over eden: nearly each is a cache miss.
  Offset NewScatteredTree(uint32_t size) {
    std::vector<Offset> nodes(size + 1);
    for (Offset& node : nodes) node = New(kRecord, 2);
    std::shuffle(nodes.begin(), nodes.end(), std::minstd_rand(size));
    for (size_t i = 2; i <= size; ++i) {
      Store(SlotsOf(nodes[i / 2])[i % 2], nodes[i]);
    }
    return nodes[1];
  }

  // Closes eden, and returns a plan for evacuating it.
  Plan Prepare(int workers, uint32_t tenuring_age = heap::Header::kMaxAge,
               uint32_t survivor_regions = heap::Space::kUnlimited) {
    heap::MutatorAllocator::Retire(client.mutators[0]);
    allocator.eden().Reset(heap::Space::kUnlimited);
    survivors.Reset(survivor_regions);
    return {workers, tenuring_age, &survivors, &old};
  }

  template <Techniques kUses = Techniques{}>
  Outcome Evacuate(const Plan& plan) {
    Evacuator<Client, kUses> evacuator(*heap, client, pool);
    evacuator.Evacuate(plan);
    return evacuator.Finish();
  }

  // Frees everything.
  void Clear() {
    Prepare(1);
    old.Reset(heap::Space::kUnlimited);
    std::ranges::fill(client.roots, Slot{});
    for (auto i = heap->first_region(); i < heap->used_limit(); ++i) {
      if (!heap->region(i).is_free()) heap->Release(i);
    }
  }

  const std::unique_ptr<heap::Heap> heap;
  Client client;
  heap::MutatorAllocator allocator{*heap};
  heap::Space survivors{*heap, heap::RegionKind::kSurvivor};
  heap::Space old{*heap, heap::RegionKind::kOld};
  WorkerPool pool{4};
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_TESTING_FAKE_EVACUATION_H_
