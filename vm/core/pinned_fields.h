// Fields at offsets that generated code and the collector know by heart. The
// layout puts them first in their classes. Those marked hidden exist only in
// the VM, and Java cannot see them.

#ifndef TENON_VM_CORE_PINNED_FIELDS_H_
#define TENON_VM_CORE_PINNED_FIELDS_H_

#include <cstdint>

#include "vm/memory/ref.h"

namespace tenon::vm::pinned {

// java.lang.Class, all hidden. A mirror's static references are adjacent, and
// begin at its shape's `size`.
inline constexpr uint32_t kMirrorClass = 8;  // Class*
inline constexpr uint32_t kMirrorSize = 16;  // uint32_t: the whole, in bytes.
inline constexpr uint32_t kMirrorStaticReferences = 20;  // uint32_t: how many.

// java.lang.ref.Reference
inline constexpr uint32_t kReferent = 8;
constexpr uint32_t Discovered(uint32_t slot_size = heap_slot_size) {
  return kReferent + slot_size;
}
constexpr uint32_t ReferenceNext(uint32_t slot_size = heap_slot_size) {
  return kReferent + 2 * slot_size;
}

// java.lang.String
inline constexpr uint32_t kStringValue = 8;
constexpr uint32_t StringCoder(uint32_t slot_size = heap_slot_size) {
  return kStringValue + slot_size;
}

inline constexpr uint32_t kLoaderRecord = 8;  // ClassLoader, hidden: Loader*
inline constexpr uint32_t kModuleEntry = 8;   // Module, hidden: ModuleEntry*

// java.lang.invoke
inline constexpr uint32_t kMethodHandleForm = 8;
inline constexpr uint32_t kLambdaFormEntry = 8;  // `vmentry`
inline constexpr uint32_t kResolvedMethod = 8;   // ResolvedMethodName, hidden.
// MemberName, hidden: the Method* or the Field*; and the Selector* if a call
// needs interface dispatch. linkToVirtual and linkToInterface both dispatch on
// the selector if there is one, else on the method's vtable index if it has
// one, else call the method itself.
inline constexpr uint32_t kMemberTarget = 8;
inline constexpr uint32_t kMemberSelector = 16;

}  // namespace tenon::vm::pinned

#endif  // TENON_VM_CORE_PINNED_FIELDS_H_
