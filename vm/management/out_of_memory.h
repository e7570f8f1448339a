#ifndef TENON_VM_MANAGEMENT_OUT_OF_MEMORY_H_
#define TENON_VM_MANAGEMENT_OUT_OF_MEMORY_H_

#include "vm/core/thread.h"

namespace tenon::vm::management {

// Does what the flags ask for when "Java heap space" or "Metaspace" runs out.
void OnOutOfMemory(Thread& thread, const char* what);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_OUT_OF_MEMORY_H_
