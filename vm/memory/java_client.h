// Java, as the memory components see it. heap/client.h has the contract.

#ifndef TENON_VM_MEMORY_JAVA_CLIENT_H_
#define TENON_VM_MEMORY_JAVA_CLIENT_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "heap/client.h"
#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/ref.h"

namespace tenon::vm::memory {

class JavaShape {
 public:
  using Slot = heap::ScaledSlot;

  explicit JavaShape(const vm::Shape& shape)
      : shape_(&shape), kind_(shape.kind) {}

  heap::ObjectKind kind() const {
    if (kind_ == Kind::kInstance) return heap::ObjectKind::kRecord;
    if (kind_ == Kind::kPlain || kind_ == Kind::kPrimitiveArray) {
      return heap::ObjectKind::kLeaf;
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

  // A mirror's static fields, or a reference's link in the pending list.
  Run SpecialRun(heap::Object object) const {
    if (kind_ != Kind::kMirror) return {pinned::kDiscovered, 1};
    return {shape_->size,
            *object.FieldAt<uint32_t>(pinned::kMirrorStaticReferences)};
  }

  const vm::Shape* shape_;
  Kind kind_;
};

class JavaClient {
 public:
  using Slot = heap::ScaledSlot;
  using Shape = JavaShape;

  static Shape ShapeOf(uint32_t class_index) {
    return Shape(class_table[class_index]->shape);
  }
  static bool IsClassIndex(uint32_t class_index);

  void WithWorldStopped(FunctionRef<void()> pause);
  void ForEachMutator(FunctionRef<void(heap::MutatorState&)> visit) const;

  // The global roots, and then each thread's.
  size_t CountRootPartitions() const { return 1 + threads_.size(); }
  void VisitRoots(size_t partition, FunctionRef<void(Slot*)> visit) const;
  static void VisitWeakRoots(FunctionRef<bool(Slot*)> survives);

  static void Enqueue(std::span<const heap::Object> references);

 private:
  // During a pause.
  std::vector<Thread*> threads_;
};

static_assert(heap::Client<JavaClient>);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_MEMORY_JAVA_CLIENT_H_
