// Classes of the JDK that can be initialised ahead of time unnoticed.

#ifndef TENON_VM_ARCHIVE_INERT_CLASSES_H_
#define TENON_VM_ARCHIVE_INERT_CLASSES_H_

#include "vm/core/metadata.h"

namespace tenon::vm::archive {

// Whether it has none, or one that reads nothing of any other class, and only
// puts constants and new objects in its own static fields.
bool HasInertInitializer(const Class& klass);

// Initialises the class if that holds for it and its supertypes. Any other
// class of the JDK gets just its compile-time constants.
void InitializeIfInert(Thread& thread, Class* klass);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_INERT_CLASSES_H_
