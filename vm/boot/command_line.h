// Reading the options that the VM is created with.

#ifndef TENON_VM_BOOT_COMMAND_LINE_H_
#define TENON_VM_BOOT_COMMAND_LINE_H_

#include <jni.h>

#include <optional>
#include <string>
#include <string_view>

#include "vm/compiler/compiler.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

// What only boot needs to know.
struct BootOptions {
  memory::Options memory;
  compiler::Mode mode = compiler::Mode::kMixed;
};

// Reads JAVA_TOOL_OPTIONS, `arguments` and _JAVA_OPTIONS, in that order, into
// `boot`, options(), class_options() and the components' flags. Returns what is
// wrong, or nothing.
std::optional<std::string> ParseCommandLine(const JavaVMInitArgs& arguments,
                                            BootOptions& boot);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_COMMAND_LINE_H_
