#ifndef TENON_VM_AGENTS_SCHEMA_H_
#define TENON_VM_AGENTS_SCHEMA_H_

#include <jvmti.h>

#include "classfile/class_file.h"

namespace tenon::vm::agents {

// A redefinition may change code, constants and most attributes, but nothing
// that layouts, vtables or other classes' linkage rest on. Returns the error
// for the first such change.
jvmtiError CompareSchemas(const classfile::ClassFile& old,
                          const classfile::ClassFile& next);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_SCHEMA_H_
