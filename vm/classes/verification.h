#ifndef TENON_VM_CLASSES_VERIFICATION_H_
#define TENON_VM_CLASSES_VERIFICATION_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

// Verifies the class's methods; its supertypes are linked. Throws VerifyError,
// or what loading a class threw, and returns false.
[[nodiscard]] bool VerifyClass(Thread& thread, Class* klass);
// The same for a file that is to take the place of the class's own.
[[nodiscard]] bool VerifyVersion(Thread& thread, Class* klass,
                                 const classfile::ClassFile& file);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_VERIFICATION_H_
