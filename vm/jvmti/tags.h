// The numbers that agents put on objects. Each environment has a weak table of
// them, by identity hash. The caller is running, and nothing reaches a
// safepoint.

#ifndef TENON_VM_JVMTI_TAGS_H_
#define TENON_VM_JVMTI_TAGS_H_

#include <jvmti.h>

#include "base/function_ref.h"
#include "vm/agents/environment.h"

namespace tenon::vm::jvmti {

// 0 if it has none.
jlong TagOf(const agents::Environment& env, Ref object);
// 0 takes it off.
void SetTagOf(agents::Environment& env, Thread& thread, Ref object, jlong tag);
// `visit` gets the objects that live and whose tag is chosen.
void ForEachTagged(const agents::Environment& env,
                   FunctionRef<bool(jlong)> is_chosen,
                   FunctionRef<void(Ref, jlong)> visit);
void DropTagsOf(const agents::Environment& env);

}  // namespace tenon::vm::jvmti

#endif  // TENON_VM_JVMTI_TAGS_H_
