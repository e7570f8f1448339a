// The call sites whose targets change too often to be taken for constant. Code
// gives up on those alone, and goes on folding the others.

#ifndef TENON_VM_COMPILATION_CODE_RESTLESS_SITES_H_
#define TENON_VM_COMPILATION_CODE_RESTLESS_SITES_H_

#include "vm/memory/ref.h"

namespace tenon::vm::compiler {

// The thread is running. Neither reaches a safepoint.

// A new target of the site has cost some code its life.
void NoteRetargeting(Ref call_site);
bool IsRestless(Ref call_site);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_RESTLESS_SITES_H_
