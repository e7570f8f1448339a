#include "vm/classes/boot_path.h"

#include <cerrno>

#include "base/check.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

struct OpenedClassPath {
  OpenedClassPath() {
    const ClassOptions& options = class_options();
    for (const auto& [module, paths] : options.patched_modules) {
      for (const std::string& patch : paths) path.PatchModule(module, patch);
    }
    for (const std::string& entry : options.boot_append_path) {
      path.Append(entry);
    }
    is_open = path.OpenImage(options.java_home, error);
    lacks_memory = !is_open && errno == ENOMEM;
  }

  static OpenedClassPath& Get() {
    static auto* opened = new OpenedClassPath;
    return *opened;
  }

  classfile::BootClassPath path;
  std::string error;
  bool is_open;
  bool lacks_memory;
};

}  // namespace

classfile::BootClassPath& boot_class_path() {
  OpenedClassPath& opened = OpenedClassPath::Get();
  if (!opened.is_open) {
    if (opened.lacks_memory) ExitForLackOfMemory("the JDK's runtime image");
    Fatal("%s", opened.error.c_str());
  }
  return opened.path;
}

std::optional<std::string> OpenBootClassPath() {
  const OpenedClassPath& opened = OpenedClassPath::Get();
  if (opened.is_open) return std::nullopt;
  return opened.error;
}

}  // namespace tenon::vm
