// What the command line said, for the parts that ask after boot.

#ifndef TENON_VM_BOOT_OPTIONS_H_
#define TENON_VM_BOOT_OPTIONS_H_

#include <cstdarg>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/units.h"

namespace tenon::vm {

struct AssertionOptions {
  struct Directive {
    std::string name;  // With dots; empty for the unnamed package.
    bool enabled;
  };

  // Class.desiredAssertionStatus0. `class_name` has slashes; a system class is
  // one of the boot loader.
  bool DesiredStatus(std::string_view class_name, bool is_system_class) const;

  // In the order of the command line: of two for one name, the later counts.
  std::vector<Directive> classes;
  std::vector<Directive> packages;
  bool by_default = false;         // -ea
  bool system_by_default = false;  // -esa
};

// What an embedder may pass to JNI_CreateJavaVM.
struct EmbedderHooks {
  int (*print)(std::FILE* stream, const char* format,
               va_list arguments) = nullptr;
  void (*exit)(int status) = nullptr;
  void (*abort)() = nullptr;
};

struct Options {
  // Null if the property is not set.
  const std::string* Property(std::string_view key) const;
  void SetProperty(std::string_view key, std::string_view value);

  // As RuntimeMXBean.getInputArguments and VM.getRuntimeArguments give them.
  std::vector<std::string> arguments;
  // The system properties that the VM supplies, -D and module options included.
  std::vector<std::pair<std::string, std::string>> properties;
  AssertionOptions assertions;
  EmbedderHooks hooks;
  Bytes stack_size = MiB(1);         // -Xss
  bool reduce_signal_usage = false;  // -Xrs
  bool finalization = true;          // --finalization
  bool explicit_gc = true;           // -XX:-DisableExplicitGC
  bool helpful_null_pointer_messages = true;
};

// They do not change once the VM is created.
Options& options();

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_OPTIONS_H_
