// A method that runs archived code is hardly interpreted. So the profile that
// the code was made from goes with it, in case it has to be compiled again.

#ifndef TENON_VM_COMPILER_REUSE_PROFILES_H_
#define TENON_VM_COMPILER_REUSE_PROFILES_H_

#include <string>

#include "vm/core/method_code.h"

namespace tenon::vm::compiler {

// Takes no lock.
std::string EncodeProfile(MethodCode& code);

// Adds the archived profile to the method's own, if that is due. It is done
// late, when the classes that it names are most likely to be loaded. The thread
// is running, and reaches no safepoint.
void RestoreProfileIfDue(MethodCode& code);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILER_REUSE_PROFILES_H_
