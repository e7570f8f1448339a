// From options to a VM that can run a program.

#ifndef TENON_VM_BOOT_BOOT_H_
#define TENON_VM_BOOT_BOOT_H_

#include "vm/boot/command_line.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Returns the calling thread, attached as "main" and running. If the VM cannot
// be made it says why and returns null; if the class library then fails to
// start, it says why and ends the process.
Thread* Boot(const BootOptions& boot);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_BOOT_H_
