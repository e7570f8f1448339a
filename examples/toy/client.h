// What the collectors need to know about the toy language: heap/client.h.

#ifndef TENON_EXAMPLES_TOY_CLIENT_H_
#define TENON_EXAMPLES_TOY_CLIENT_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "base/units.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/simple_world.h"
#include "examples/toy/value.h"
#include "heap/client.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace toy {

namespace heap = tenon::heap;
namespace concurrent = tenon::collectors::concurrent;
using tenon::FunctionRef;

// The one class of object: a header and two values.
struct Pair {
  static constexpr uint32_t kClassIndex = 1;
  static constexpr tenon::Bytes kSize{3 * heap::kWordSize};

  static Value* SlotOf(heap::Object pair, Field field) {
    return pair.FieldAt<Value>(heap::kWordSize) + static_cast<int>(field);
  }

  static heap::ObjectKind kind() { return heap::ObjectKind::kRecord; }
  static tenon::Bytes SizeOf(heap::Object) { return kSize; }
  static void ForEachSlot(heap::Object pair, const auto& visit) {
    visit(SlotOf(pair, Field::kCdr));
    visit(SlotOf(pair, Field::kCar));
  }

  // There are no arrays and no weak references.
  static std::span<Value> Elements(heap::Object) { return {}; }
  static Value* Referent(heap::Object) { return nullptr; }
  static heap::ReferenceKind ReferenceKindOf(heap::Object) { return {}; }
};

// There is one thread, whose stack holds all the roots.
struct Client {
  using Slot = Value;
  using Shape = Pair;

  static Pair ShapeOf(uint32_t) { return {}; }
  static bool IsClassIndex(uint32_t index) {
    return index == Pair::kClassIndex;
  }

  // It is that thread which collects, so the world has stopped already.
  static void WithWorldStopped(FunctionRef<void()> pause) { pause(); }
  void ForEachMutator(FunctionRef<void(heap::MutatorState&)> visit) {
    visit(mutator);
  }

  static size_t CountRootPartitions() { return 1; }
  void VisitRoots(size_t, FunctionRef<void(Value*)> visit) const {
    for (Value& root : stack) visit(&root);
  }
  static void VisitWeakRoots(FunctionRef<bool(Value*)>) {}
  static void Enqueue(std::span<const heap::Object>) {}

  heap::MutatorState mutator;
  std::span<Value> stack;  // Set while the thread is at a safepoint.
};

// The concurrent collector has a thread of its own, which must be able to stop
// this one. SimpleWorld does that.
struct ConcurrentClient : Client, concurrent::SimpleWorld {
  using SimpleWorld::ForEachMutator;
  using SimpleWorld::WithWorldStopped;

  void VisitRootsOf(heap::MutatorState&, concurrent::RootUse,
                    FunctionRef<void(Value*)> visit) const {
    VisitRoots(0, visit);
  }
  static void VisitSharedRoots(concurrent::RootUse, FunctionRef<void(Value*)>) {
  }
};

}  // namespace toy

#endif  // TENON_EXAMPLES_TOY_CLIENT_H_
