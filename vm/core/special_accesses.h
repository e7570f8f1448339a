// The accesses to references whose barrier is not plain from where they are.

#ifndef TENON_VM_CORE_SPECIAL_ACCESSES_H_
#define TENON_VM_CORE_SPECIAL_ACCESSES_H_

#include <cstdint>

#include "barriers/access.h"
#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"
#include "vm/memory/memory.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// For a field that native code or Unsafe has named, which may be a referent.
inline barriers::Access AccessTo(Ref object, int64_t offset) {
  if (offset != pinned::kReferent || !object) return barriers::kHeapAccess;
  switch (object.klass()->shape.kind) {
    case Shape::Kind::kSoftReference:
    case Shape::Kind::kWeakReference:
    case Shape::Kind::kFinalReference:
      return barriers::kWeakAccess;
    case Shape::Kind::kPhantomReference:
      return {.strength = barriers::Strength::kPhantom};
    default:
      return barriers::kHeapAccess;
  }
}

// A thread's own roots are up to date while it runs. Any other, such as a field
// of another thread, may still refer to an old copy, and is read with this.
inline Ref LoadRoot(const Ref& root) {
  return memory::Load(reinterpret_cast<const HeapSlot*>(&root),
                      barriers::kRootAccess);
}

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_SPECIAL_ACCESSES_H_
