// The references in an object, for the VM's own walks of the heap. The weak
// ones count. Nothing here reaches a safepoint.

#ifndef TENON_VM_CORE_REFERENCE_SLOTS_H_
#define TENON_VM_CORE_REFERENCE_SLOTS_H_

#include <cstddef>
#include <span>

#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"
#include "vm/core/special_accesses.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

// Calls `visit(offset)` for each.
template <typename Visit>
void ForEachSlotIn(Ref object, const Visit& visit) {
  const auto visit_run = [&visit](size_t offset, size_t count) {
    for (size_t i = 0; i < count; ++i) visit(offset + i * heap_slot_size);
  };
  const Shape& shape = object.klass()->shape;
  for (const Shape::Run run : std::span(shape.runs, shape.run_count)) {
    visit_run(run.offset, run.count);
  }
  if (shape.kind == Shape::Kind::kReferenceArray) {
    visit_run(shape.size, object.length());
  } else if (shape.kind == Shape::Kind::kMirror) {
    visit_run(shape.size, object.At<uint32_t>(pinned::kMirrorStaticReferences));
  } else if (shape.kind >= Shape::Kind::kSoftReference) {
    visit(pinned::kReferent);
    visit(pinned::Discovered());
  }
}

// Calls `visit(ref)` for each that is not null.
template <typename Visit>
void ForEachReferenceIn(Ref object, const Visit& visit) {
  ForEachSlotIn(object, [&](size_t slot) {
    const auto at = static_cast<int64_t>(slot);
    const Ref value =
        memory::Load(&object.At<HeapSlot>(at), AccessTo(object, at));
    if (value) visit(value);
  });
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_REFERENCE_SLOTS_H_
