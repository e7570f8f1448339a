// The system properties that the VM supplies.

#ifndef TENON_VM_BOOT_PROPERTIES_H_
#define TENON_VM_BOOT_PROPERTIES_H_

#include <optional>
#include <string>

#include "vm/compiler/compiler.h"

namespace tenon::vm {

// That of libjvm.so.
std::string LibraryFolder();

// The JDK to run on: that of -Djava.home, else that of the launcher, else the
// one that this library is in, else what FindJdk finds. If there is none,
// `error` says why.
std::optional<std::string> FindJavaHome(std::string& error);

// Adds what the command line did not set, and what it may not set.
void CompleteProperties(const std::string& java_home, compiler::Mode mode);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_PROPERTIES_H_
