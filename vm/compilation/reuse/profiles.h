// A method that runs archived code is hardly interpreted. So the profile that
// the code was made from goes with it, in case it has to be compiled again.

#ifndef TENON_VM_COMPILATION_REUSE_PROFILES_H_
#define TENON_VM_COMPILATION_REUSE_PROFILES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "vm/compilation/reuse/transcript.h"
#include "vm/core/method_code.h"

namespace tenon::vm::compiler {

// No class is freed or redefined meanwhile. The method may be running.
std::string EncodeProfile(MethodCode& code);
// The same profile, with the counts of all other classes but not their names.
std::string NameOnly(const Fingerprints& classes, std::string_view profile);
// Visits their fingerprints, and kNoFingerprint.
void ForEachClassInProfile(std::string_view profile,
                           FunctionRef<void(uint64_t)> visit);

// Archived code that was made from the method's profile has been installed.
void MakeProfileDue(MethodCode& code);
// Adds the archived profile to the method's own, if that is due. It is done
// late, when the classes that it names are most likely to be loaded. The thread
// is running, and reaches no safepoint.
void RestoreProfileIfDue(MethodCode& code);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_REUSE_PROFILES_H_
