// What the command line decides about classes. It is set before Genesis.

#ifndef TENON_VM_SETTINGS_CLASS_OPTIONS_H_
#define TENON_VM_SETTINGS_CLASS_OPTIONS_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/arena.h"

namespace tenon::vm {

struct ClassOptions {
  std::string java_home;
  std::vector<std::string> boot_append_path;
  // A module's name, and the directories and jars that come before its classes.
  std::vector<std::pair<std::string, std::vector<std::string>>> patched_modules;
  bool enable_preview = false;
  bool verify_application = true;
  bool verify_jdk = false;
  bool record_verification = false;  // In Class::verification.

  // For the dumper of archives.
  ChunkSource metadata_source = nullptr;
  Arena* class_file_arena = nullptr;
  Arena* code_arena = nullptr;
};

ClassOptions& class_options();

inline bool IsMakingArchive() {
  return class_options().metadata_source != nullptr;
}

// The entries of a path, without the empty ones.
std::vector<std::string> SplitPath(std::string_view path);

// As -Xbootclasspath/a, before any class is loaded.
void AppendToBootPath(std::string_view path);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_CLASS_OPTIONS_H_
