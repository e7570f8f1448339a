// The indices by which headers and profiles name classes. That of an unloaded
// class is used again. Nothing here reaches a safepoint.

#ifndef TENON_VM_CORE_CLASS_TABLE_H_
#define TENON_VM_CORE_CLASS_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"
#include "vm/core/class_group.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// Gives the class its index. Returns false if there is none left.
[[nodiscard]] bool EnterInClassTable(Class* klass);
// For a class that was never completed.
void LeaveClassTable(const Class& klass);

// The class that has the index now, if it is complete and alive; or null. It
// stays alive until the next safepoint of the caller, who is running. It may
// be unseen.
Class* ReviveClassAt(uint32_t index);

// Visits each complete class that is neither unseen nor known to be dead,
// arrays too, by index. To use one afterwards, or its mirror, Revive its group
// first.
void ForEachLoadedClass(uint32_t first_index, FunctionRef<void(Class*)> visit);
inline void ForEachLoadedClass(FunctionRef<void(Class*)> visit) {
  ForEachLoadedClass(0, visit);
}

// Past the highest index that has been in use. No class has the index 0.
uint32_t ClassIndexLimit();

// The second is null for void.
Class* PrimitiveClass(BasicType type);
Class* PrimitiveArrayClass(BasicType element);

// How many classes have been unloaded, not counting arrays.
uint64_t UnloadedClassCount();

// For the unloader. The first hides the groups' classes from the functions
// above, and the second frees their indices.
void DropFromClassTable(std::span<ClassGroup* const> groups);
void EraseFromClassTable(const ClassGroup& group);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_CLASS_TABLE_H_
