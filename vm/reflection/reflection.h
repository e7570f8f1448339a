// The objects of java.lang.reflect, to and from the VM's metadata. The `slot`
// of such an object is the member's index in its class.

#ifndef TENON_VM_REFLECTION_REFLECTION_H_
#define TENON_VM_REFLECTION_REFLECTION_H_

#include "vm/core/metadata.h"
#include "vm/memory/ref.h"

namespace tenon::vm {

// These return null if they throw.

// A Constructor for a constructor, else a Method.
Ref NewReflectedMethod(Thread& thread, Method* method);
Ref NewReflectedField(Thread& thread, Field* field);
Ref NewRecordComponent(Thread& thread, Class* record,
                       const classfile::RecordComponent& component);
// Initialises the class, refuses one that can have no instances, and runs no
// constructor.
Ref AllocateInstance(Thread& thread, Class* klass);

// These reach no safepoint, and return null for any other kind of object.

// From a Method or a Constructor.
Method* MethodOfReflected(Ref executable);
Field* FieldOfReflected(Ref field);
Ref ParameterTypesOfReflected(Ref executable);

// The flags in the class file; an array has those of its elements.
int32_t ClassFileFlagsOf(Thread& thread, Class* klass);

}  // namespace tenon::vm

#endif  // TENON_VM_REFLECTION_REFLECTION_H_
