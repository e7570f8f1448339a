#ifndef TENON_VM_NATIVES_CLASS_LOADER_NATIVES_H_
#define TENON_VM_NATIVES_CLASS_LOADER_NATIVES_H_

#include <cstdint>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"

namespace tenon::vm {

// ClassLoader.defineClass, from part of a byte[]. The name and the source are
// Strings or null.
Class* DefineClassFromBytes(Thread& thread, Ref loader, Ref name, Ref array,
                            int32_t offset, int32_t length, Handle domain,
                            Ref source);

}  // namespace tenon::vm

#endif  // TENON_VM_NATIVES_CLASS_LOADER_NATIVES_H_
