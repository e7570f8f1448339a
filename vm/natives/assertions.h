// The command line's assertion options, as Java asks for them.

#ifndef TENON_VM_NATIVES_ASSERTIONS_H_
#define TENON_VM_NATIVES_ASSERTIONS_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

bool DesiredAssertionStatus(Thread& thread, Class* klass);

// An AssertionStatusDirectives, or null if it throws.
Ref NewAssertionDirectives(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_NATIVES_ASSERTIONS_H_
