#ifndef TENON_COLLECTORS_CONCURRENT_TESTING_FAKE_RUNTIME_H_
#define TENON_COLLECTORS_CONCURRENT_TESTING_FAKE_RUNTIME_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "barriers/load_reference_barriers.h"
#include "collectors/concurrent/concurrent_collector.h"
#include "collectors/concurrent/simple_world.h"
#include "collectors/options.h"
#include "heap/testing/fake_client.h"

namespace tenon::collectors {

struct ConcurrentTestPeer {
  // With no concurrent workers: the calling mutator takes the cycle on to
  // `phase`, where it stays until it is moved on or memory runs out. A cycle
  // that it has to begin has that `scope`.
  template <typename Client>
  static void AdvanceTo(ConcurrentCollector<Client>& collector,
                        concurrent::Phase phase, concurrent::Scope scope) {
    WithBaton(collector, [&] {
      do {
        collector.IsIdle() ? collector.Begin(scope, "Test") : collector.Step();
      } while (collector.machinery().cycle.phase() != phase);
    });
  }

  // Between cycles.
  template <typename Client>
  static void TraceOld(ConcurrentCollector<Client>& collector) {
    WithBaton(collector, [&] { collector.machinery().cycle.TraceSlice(1); });
  }

  template <typename Client>
  static bool IsYoung(const ConcurrentCollector<Client>& collector,
                      heap::Offset object) {
    return collector.common_.regions.IsYoung(object);
  }

 private:
  template <typename Client>
  static void WithBaton(ConcurrentCollector<Client>& collector,
                        FunctionRef<void()> action) {
    using concurrent::Baton;
    collector.client_.WhileSafe([&] {
      const Baton::Hold hold(collector.common_.baton, Baton::Claim::kRequest);
      action();
    });
  }
};

}  // namespace tenon::collectors

namespace tenon::collectors::concurrent {

// The fake client with threads. Its `roots` are the shared ones.
template <typename SlotType>
struct FakeClient : heap::FakeClient<SlotType>, SimpleWorld {
  using Base = heap::FakeClient<SlotType>;
  using Slot = SlotType;
  using SimpleWorld::ForEachMutator;
  using SimpleWorld::WithWorldStopped;

  struct Mutator : heap::MutatorState {
    std::array<Slot, 24> locals = {};
  };

  // The collector asks for a shape between reading a header and swapping it, so
  // a test can put another thread's actions exactly there.
  Base::Shape ShapeOf(uint32_t class_index) {
    if (interruption &&
        class_index == static_cast<uint32_t>(heap::FakeClass::kBytes)) {
      std::exchange(interruption, nullptr)();
    }
    return Base::ShapeOf(class_index);
  }

  static size_t CountRootPartitions() { return 1; }
  void VisitRoots(size_t /*partition*/, FunctionRef<void(Slot*)> visit) {
    VisitSharedRoots(RootUse::kUpdate, visit);
    ForEachMutator([&](heap::MutatorState& mutator) {
      VisitRootsOf(mutator, RootUse::kUpdate, visit);
    });
  }
  static void VisitRootsOf(heap::MutatorState& mutator, RootUse,
                           FunctionRef<void(Slot*)> visit) {
    for (Slot& local : static_cast<Mutator&>(mutator).locals) visit(&local);
  }
  void VisitSharedRoots(RootUse, FunctionRef<void(Slot*)> visit) {
    for (Slot& root : this->roots) visit(&root);
    VisitConstants(0, visit);
  }
  size_t VisitConstants(size_t first, FunctionRef<void(Slot*)> visit) {
    for (Slot& constant : std::span(constants).subspan(first)) visit(&constant);
    return constants.size();
  }

  std::vector<Slot> constants;
  // Runs once, when the shape of a kBytes is next asked for.
  std::function<void()> interruption;
};

template <typename Slot>
struct FakeRuntime {
  explicit FakeRuntime(const Options& given)
      : options(given),
        heap(std::get<0>(CreateHeap(options, Slot::kReach))),
        collector(*heap, client, options),
        barriers(collector.barrier_support()) {}

  Options options;
  std::unique_ptr<heap::Heap> heap;
  FakeClient<Slot> client;
  ConcurrentCollector<FakeClient<Slot>> collector;
  barriers::LoadReferenceBarriers<Slot> barriers;
};

// A running mutator. An Offset is valid until its next safepoint.
template <typename Slot>
class FakeThread {
 public:
  using Offset = heap::Offset;
  using Shape = heap::FakeShape<Slot>;

  explicit FakeThread(FakeRuntime<Slot>& runtime) : runtime_(runtime) {
    runtime_.client.Join(mutator_);
    runtime_.collector.Attach(mutator_);
    runtime_.barriers.Attach(mutator_);
  }
  FakeThread(const FakeThread&) = delete;
  FakeThread& operator=(const FakeThread&) = delete;
  ~FakeThread() {
    runtime_.collector.Detach(mutator_);
    runtime_.client.Leave(mutator_);
  }

  // Null if memory has run out.
  Offset New(heap::FakeClass klass, size_t length, uint32_t id = 0) {
    const Shape shape(klass);
    const Bytes size = shape.SizeFor(length);
    Offset object(mutator_.TryAllocate(size.count()));
    if (object.is_null()) object = runtime_.collector.Allocate(mutator_, size);
    if (!object.is_null()) {
      shape.Initialize(At(object), id, static_cast<uint32_t>(length));
    }
    return object;
  }

  Offset Local(size_t index) const { return Decode(mutator_.locals[index]); }
  void SetLocal(size_t index, Offset value) {
    mutator_.locals[index] = Encode(value);
  }

  Offset Load(const Slot* slot,
              barriers::Access access = barriers::kHeapAccess) const {
    return Decode(runtime_.barriers.Load(access, slot));
  }
  void Store(Slot* slot, Offset value,
             barriers::Access access = barriers::kHeapAccess) const {
    runtime_.barriers.Store(access, slot, Encode(value));
  }
  bool Swap(Slot* slot, Offset expected, Offset desired) const {
    return Decode(runtime_.barriers.CompareAndSwap(
               barriers::kHeapAccess, slot, Encode(expected),
               Encode(desired))) == expected;
  }

  heap::Object At(Offset object) const { return runtime_.heap->At(object); }
  Slot* SlotOf(Offset object, size_t index) const {
    return &Shape::Elements(At(object))[index];
  }
  uint32_t& IdOf(Offset object) const { return Shape::IdOf(At(object)); }
  Offset Decode(Slot slot) const { return slot.Load(runtime_.heap->base()); }
  Slot Encode(Offset value) const {
    Slot slot;
    slot.Store(runtime_.heap->base(), value);
    return slot;
  }

 private:
  FakeRuntime<Slot>& runtime_;
  FakeClient<Slot>::Mutator mutator_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_TESTING_FAKE_RUNTIME_H_
