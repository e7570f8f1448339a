// Giving loaded classes new code.

#ifndef TENON_VM_AGENTS_REDEFINITION_H_
#define TENON_VM_AGENTS_REDEFINITION_H_

#include <jvmti.h>

#include <span>

#include "classfile/class_file.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

struct Redefinition {
  Class* klass;               // The caller holds its mirror.
  classfile::ByteSpan bytes;  // Empty to retransform it.
};

bool IsModifiable(const Class& klass);

// Changes all of the classes at one moment, or none. After an error an
// exception may be pending.
jvmtiError Redefine(Thread& thread, std::span<const Redefinition> requests);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_REDEFINITION_H_
