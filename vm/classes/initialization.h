// Linking and initialising classes (JVMS 5.4, 5.5). Each returns false if it
// throws.

#ifndef TENON_VM_CLASSES_INITIALIZATION_H_
#define TENON_VM_CLASSES_INITIALIZATION_H_

#include "vm/classes/unseen_classes.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

[[nodiscard]] bool LinkClass(Thread& thread, Class* klass);

// The step of initialisation that fills the fields with a ConstantValue. It is
// taken once, and the dumper of an archive takes it early.
[[nodiscard]] bool SetConstantValues(Thread& thread, Class* klass);

[[nodiscard]] bool InitializeClassSlowly(Thread& thread, Class* klass);

// Also succeeds while this very thread is initialising the class.
[[nodiscard]] inline bool InitializeClass(Thread& thread, Class* klass) {
  return Reveal(thread, klass) &&
         (klass->is_initialized() || InitializeClassSlowly(thread, klass));
}

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_INITIALIZATION_H_
