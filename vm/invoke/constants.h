#ifndef TENON_VM_INVOKE_CONSTANTS_H_
#define TENON_VM_INVOKE_CONSTANTS_H_

#include <cstdint>

#include "vm/core/metadata.h"

namespace tenon::vm {

// Resolves any loadable constant, as classes/resolution.h does the rest. It
// comes as an object: numbers are boxed. A dynamic constant may be null, so ask
// the thread whether it threw.
Ref ResolveConstant(Thread& thread, Class* holder, uint16_t index);

}  // namespace tenon::vm

#endif  // TENON_VM_INVOKE_CONSTANTS_H_
