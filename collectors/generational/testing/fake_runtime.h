#ifndef TENON_COLLECTORS_GENERATIONAL_TESTING_FAKE_RUNTIME_H_
#define TENON_COLLECTORS_GENERATIONAL_TESTING_FAKE_RUNTIME_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <variant>

#include "barriers/card_barriers.h"
#include "collectors/generational_collector.h"
#include "collectors/options.h"
#include "heap/testing/fake_client.h"

namespace tenon::collectors {

// What only tests ask of the collector.
struct GenerationalTestPeer {
  template <typename Client>
  static void CollectYoung(GenerationalCollector<Client>& collector) {
    collector.client_.WithWorldStopped([&] { collector.CollectYoung("Test"); });
  }
  // When no pause is under way.
  template <typename Client>
  static auto OldPhase(const GenerationalCollector<Client>& collector) {
    return collector.old_phase();
  }
};

// A heap, a collector and barriers, assembled for the fake client. An Offset is
// valid until the next allocation.
template <typename Client,
          template <typename> class Collector = GenerationalCollector>
struct FakeRuntime {
  using Offset = heap::Offset;
  using Shape = Client::Shape;
  using Slot = Client::Slot;

  explicit FakeRuntime(const Options& given)
      : options(given),
        heap(std::get<0>(CreateHeap(options, Slot::kReach))),
        barriers(*heap),
        collector(*heap, client, options) {
    for (heap::MutatorState& mutator : client.mutators) {
      collector.Attach(mutator);
      barriers.Attach(mutator);
    }
  }

  // Null if memory has run out.
  Offset New(heap::FakeClass klass, size_t length, uint32_t id = 0,
             size_t thread = 0) {
    const Shape shape(klass);
    const Bytes size = shape.SizeFor(length);
    Offset object(client.mutators[thread].TryAllocate(size.count()));
    if (object.is_null()) {
      object = collector.Allocate(client.mutators[thread], size);
    }
    if (!object.is_null()) {
      shape.Initialize(heap->At(object), id, static_cast<uint32_t>(length));
    }
    return object;
  }

  Offset Root(size_t index) const {
    return client.roots[index].Load(heap->base());
  }
  void SetRoot(size_t index, Offset value) {
    client.roots[index].Store(heap->base(), value);
  }

  std::span<Slot> SlotsOf(Offset object) const {
    return Shape::Elements(heap->At(object));
  }
  Offset Get(Offset object, size_t index) const {
    return SlotsOf(object)[index].Load(heap->base());
  }
  void Set(Offset object, size_t index, Offset value) {
    Slot encoded;
    encoded.Store(heap->base(), value);
    barriers.Store(barriers::kHeapAccess, &SlotsOf(object)[index], encoded);
  }
  // Allocates into a slot of the object in a root, which may move meanwhile.
  Offset NewInto(size_t root, size_t index, heap::FakeClass klass,
                 size_t length, uint32_t id = 0) {
    const Offset object = New(klass, length, id);
    Set(Root(root), index, object);
    return object;
  }
  // Builds a list in root 0 until memory runs out, and returns its length.
  size_t FillHeap() {
    for (size_t count = 0;; ++count) {
      const Offset node = New(heap::FakeClass::kRecord, 60);
      if (node.is_null()) return count;
      Set(node, 0, Root(0));
      SetRoot(0, node);
    }
  }

  uint32_t IdOf(Offset object) const { return Shape::IdOf(heap->At(object)); }
  heap::RegionKind KindOf(Offset object) const {
    return heap->RegionOf(object).kind;
  }

  void Young() { GenerationalTestPeer::CollectYoung(collector); }
  void Full() { collector.Collect("Test"); }
  auto old_phase() const { return GenerationalTestPeer::OldPhase(collector); }

  Options options;
  std::unique_ptr<heap::Heap> heap;
  Client client;
  barriers::CardBarriers<Slot> barriers;
  Collector<Client> collector;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_GENERATIONAL_TESTING_FAKE_RUNTIME_H_
