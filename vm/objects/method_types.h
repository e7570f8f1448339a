// Reading a java.lang.invoke.MethodType. Nothing here reaches a safepoint.

#ifndef TENON_VM_OBJECTS_METHOD_TYPES_H_
#define TENON_VM_OBJECTS_METHOD_TYPES_H_

#include <string>
#include <vector>

#include "vm/core/metadata.h"

namespace tenon::vm {

bool IsMethodType(Ref object);
// Its parameters' classes, and then its result's.
std::vector<Class*> ClassesOfMethodType(Ref type);
std::string DescriptorOfMethodType(Ref type);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_METHOD_TYPES_H_
