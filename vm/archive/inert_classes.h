// Classes of the JDK that can be initialised ahead of time unnoticed.

#ifndef TENON_VM_ARCHIVE_INERT_CLASSES_H_
#define TENON_VM_ARCHIVE_INERT_CLASSES_H_

#include "vm/core/metadata.h"

namespace tenon::vm::archive {

// Initialises the class if that, and the same for its supertypes, only puts
// constants and new objects in their own static fields. Any other class of the
// JDK gets just its compile-time constants.
void InitializeIfInert(Thread& thread, Class* klass);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_INERT_CLASSES_H_
