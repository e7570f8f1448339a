// Java, as the memory components see it. heap/client.h has the contract.

#ifndef TENON_VM_COLLECTION_JAVA_CLIENT_H_
#define TENON_VM_COLLECTION_JAVA_CLIENT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/errands.h"
#include "heap/root_rounds.h"
#include "vm/core/class_group.h"
#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"
#include "vm/memory/ref.h"

namespace tenon::vm::memory {

// Both classes are made for each width of the heap's slots. A root is a Ref in
// either case, and a narrow slot is its low half.
template <typename HeapSlotType>
class JavaShapeOf {
 public:
  using Slot = HeapSlotType;

  explicit JavaShapeOf(const vm::Shape& shape)
      : shape_(&shape), kind_(shape.kind) {}

  heap::ObjectKind kind() const {
    // Ranges, as in SizeOf, so that the tests merge and need no jump table.
    if (kind_ <= Kind::kPrimitiveArray) {
      return kind_ == Kind::kInstance ? heap::ObjectKind::kRecord
                                      : heap::ObjectKind::kLeaf;
    }
    if (kind_ == Kind::kReferenceArray) return heap::ObjectKind::kArray;
    return kind_ == Kind::kMirror ? heap::ObjectKind::kRecord
                                  : heap::ObjectKind::kReference;
  }

  Bytes SizeOf(heap::Object object) const {
    if (kind_ <= Kind::kInstance) return Bytes(shape_->size);
    if (kind_ <= Kind::kReferenceArray) {
      const size_t elements = size_t{LengthOf(object)} << shape_->element_shift;
      return Bytes(AlignUp(shape_->size + elements, heap::kWordSize));
    }
    return Bytes(kind_ == Kind::kMirror
                     ? *object.FieldAt<uint32_t>(pinned::kMirrorSize)
                     : shape_->size);
  }

  template <typename Visitor>
  [[gnu::always_inline]] void ForEachSlot(heap::Object object,
                                          const Visitor& visit) const {
    const Run* const runs = shape_->runs;
    for (size_t i = shape_->run_count; i > 0; --i) {
      Visit(object, runs[i - 1], visit);
    }
    if (kind_ != Kind::kInstance) [[unlikely]] {
      Visit(object, SpecialRun(object), visit);
    }
  }

  template <typename Visitor>
  [[gnu::always_inline]] void ForEachDependentRoot(heap::Object object,
                                                   const Visitor& visit) const {
    if (shape_->is_unloadable) [[unlikely]] {
      visit(AnchorOfClass());
    }
    if (shape_->may_anchor) [[unlikely]] {
      VisitAnchoredRoots(object, visit);
    }
  }

  std::span<Slot> Elements(heap::Object array) const {
    return {array.FieldAt<Slot>(ArrayBaseOffset(sizeof(Slot))),
            LengthOf(array)};
  }

  Slot* Referent(heap::Object reference) const {
    return reference.FieldAt<Slot>(pinned::kReferent);
  }
  heap::ReferenceKind ReferenceKindOf(heap::Object reference) const;

 private:
  using Kind = vm::Shape::Kind;
  using Run = vm::Shape::Run;

  static_assert(Kind::kPlain < Kind::kInstance &&
                Kind::kInstance < Kind::kPrimitiveArray &&
                Kind::kPrimitiveArray < Kind::kReferenceArray &&
                Kind::kReferenceArray < Kind::kMirror);

  static uint32_t LengthOf(heap::Object array) {
    return *array.FieldAt<uint32_t>(kArrayLengthOffset);
  }

  template <typename Visitor>
  [[gnu::always_inline]] static void Visit(heap::Object object, Run run,
                                           const Visitor& visit) {
    Slot* const first = object.FieldAt<Slot>(run.offset);
    for (Slot* slot = first + run.count; slot != first;) visit(--slot);
  }

  // A shape is the first member of its class.
  Slot* AnchorOfClass() const {
    static_assert(offsetof(Class, shape) == 0);
    return reinterpret_cast<Slot*>(
        reinterpret_cast<const Class*>(shape_)->group->anchor.load());
  }
  static void VisitAnchoredRoots(heap::Object object,
                                 FunctionRef<void(Slot*)> visit);

  // A mirror's static fields, or a reference's link in the pending list.
  Run SpecialRun(heap::Object object) const {
    if (kind_ != Kind::kMirror) return {pinned::Discovered(sizeof(Slot)), 1};
    return {shape_->size,
            *object.FieldAt<uint32_t>(pinned::kMirrorStaticReferences)};
  }

  const vm::Shape* shape_;
  Kind kind_;
};

template <typename HeapSlotType>
class JavaClientOf {
 public:
  using Slot = HeapSlotType;
  using Shape = JavaShapeOf<Slot>;

  static Shape ShapeOf(uint32_t class_index) {
    return Shape(class_table[class_index]->shape);
  }
  static bool IsClassIndex(uint32_t class_index);
  // A string's characters.
  static Slot* SharedSlotOf(heap::Object record);

  static constexpr bool kStopsFromAnyThread = true;
  void WithWorldStopped(const char* reason, FunctionRef<void()> pause);
  void ForEachMutator(FunctionRef<void(heap::MutatorState&)> visit) const;

  // The shares of the global roots, and then each thread's.
  size_t CountRootPartitions() const { return shares_ + threads_.size(); }
  void VisitRoots(size_t partition, FunctionRef<void(Slot*)> visit) const;
  static void VisitWeakRoots(FunctionRef<bool(Slot*)> survives);

  // heap/root_rounds.h.
  size_t BeginRound(heap::RootRound round);
  void VisitRound(heap::RootRound round, size_t partition,
                  FunctionRef<heap::Verdict(Slot*)> judge) const;
  static void Link(std::span<const heap::Object> batch,
                   const heap::Object* before);
  static void EnqueueLinked(heap::Object first, heap::Object last);

  // heap/dependents.h.
  void VisitMarkingRoots(size_t partition,
                         FunctionRef<void(Slot*)> visit) const;
  static bool VisitCachedRoots(heap::Marking marking, int round,
                               FunctionRef<bool(const Slot*)> is_marked,
                               FunctionRef<void(Slot*)> visit);
  static void DropDependents(FunctionRef<bool(const Slot*)> is_marked);
  static void ReleaseDependents();

  static void Enqueue(std::span<const heap::Object> references);

  static void AfterCollection(heap::CollectionEnd end);

  // heap/errands.h.
  using Errand = heap::Errand;
  using RootUse = heap::RootUse;
  static void WhileSafe(FunctionRef<void()> action);
  static heap::PauseTimes Pause(const char* reason, FunctionRef<void()> prepare,
                                FunctionRef<void()> pause, Errand errand);
  static void Handshake(Errand errand);
  static void VisitRootsOf(heap::MutatorState& mutator, RootUse use,
                           FunctionRef<void(Slot*)> visit);
  static void VisitSharedRoots(RootUse use, FunctionRef<void(Slot*)> visit);
  static size_t VisitConstants(size_t first, FunctionRef<void(Slot*)> visit);

 private:
  // During a pause.
  std::vector<Thread*> threads_;
  size_t shares_ = 1;
  // Of the latest round. Its noted roots are in so many chunks, or else shares.
  std::optional<size_t> chunks_;
  size_t round_shares_ = 1;
};

using JavaShape = JavaShapeOf<heap::ScaledSlot>;
using JavaClient = JavaClientOf<heap::ScaledSlot>;
using WideJavaClient = JavaClientOf<heap::WideSlot>;

static_assert(heap::RunsErrands<JavaClient> &&
              heap::RunsRootRounds<JavaClient> &&
              heap::LinksInBatches<JavaClient>);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_JAVA_CLIENT_H_
