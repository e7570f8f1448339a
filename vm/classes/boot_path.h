// Where the boot loader looks: the runtime image, and what options add to it.

#ifndef TENON_VM_CLASSES_BOOT_PATH_H_
#define TENON_VM_CLASSES_BOOT_PATH_H_

#include <optional>
#include <string>

#include "classfile/boot_class_path.h"

namespace tenon::vm {

// It is opened at first use, and a failure is fatal then.
classfile::BootClassPath& boot_class_path();
// Opens it now. Returns what is wrong, or nothing.
std::optional<std::string> OpenBootClassPath();

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_BOOT_PATH_H_
