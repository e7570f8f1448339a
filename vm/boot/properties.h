// The system properties that the VM supplies.

#ifndef TENON_VM_BOOT_PROPERTIES_H_
#define TENON_VM_BOOT_PROPERTIES_H_

#include <optional>
#include <string>

#include "vm/compiler/compiler.h"

namespace tenon::vm {

// Adds what the command line did not set, and what it may not set.
void CompleteProperties(const std::string& java_home, compiler::Mode mode);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_PROPERTIES_H_
