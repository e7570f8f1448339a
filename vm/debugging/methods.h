// Methods as an agent knows them. To an agent, the old version of a redefined
// method is the same method as the new one, unless their code differs.

#ifndef TENON_VM_DEBUGGING_METHODS_H_
#define TENON_VM_DEBUGGING_METHODS_H_

#include <jni.h>

#include "base/function_ref.h"
#include "vm/core/metadata.h"

namespace tenon::vm::debugging {

// The caller is running, or is the compiler. Nothing reaches a safepoint.

// Whether it is an old version, and the current one has other code.
bool IsObsolete(const Method& method);
// The current version, unless the method is obsolete.
const Method* Canonical(const Method* method);
// Visits a canonical method, and its old versions that are not obsolete.
void ForEachVersionOf(Method& method, FunctionRef<void(Method&)> visit);

jmethodID GiveId(const Method& method);
// Makes `MethodIn` quick for the class's methods.
void NoteMethodsOf(Class& klass);
// Null if the ID is no method's, or its method has been freed.
Method* MethodIn(jmethodID id);
// The class is being unloaded.
void ForgetMethodsOf(const Class& klass);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_METHODS_H_
