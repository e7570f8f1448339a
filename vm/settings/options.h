// What the command line said, for the parts that ask after boot.

#ifndef TENON_VM_SETTINGS_OPTIONS_H_
#define TENON_VM_SETTINGS_OPTIONS_H_

#include <cstdarg>
#include <cstdint>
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

// flags.cc explains these.
struct DiagnosticOptions {
  std::string heap_dump_path;
  std::string commands_when_out_of_memory;
  std::string crash_report_path;
  bool dump_when_out_of_memory = false;
  bool exit_when_out_of_memory = false;
  bool crash_when_out_of_memory = false;
  bool refuse_attach = false;
  bool listen_from_start = false;
};

struct Options {
  // Null if the property is not set.
  const std::string* Property(std::string_view key) const;
  void SetProperty(std::string_view key, std::string_view value);
  std::string JoinedArguments() const;

  // As RuntimeMXBean.getInputArguments and VM.getRuntimeArguments give them.
  std::vector<std::string> arguments;
  // Those that mean nothing to this VM.
  std::vector<std::string> ignored;
  // Those that ask for something that it does not do.
  std::vector<std::string> unsupported;
  // The system properties that the VM supplies, -D and module options included.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> java_agents;  // Each is "JAR" or "JAR=ARGUMENT".
  bool allow_attached_agents = true;
  AssertionOptions assertions;
  EmbedderHooks hooks;
  DiagnosticOptions diagnostics;
  int64_t start_time = 0;            // A value of MonotonicNanoseconds().
  Bytes metadata_limit;              // -XX:MaxMetaspaceSize
  Bytes stack_size = MiB(1);         // -Xss
  bool reduce_signal_usage = false;  // -Xrs
  bool finalization = true;          // --finalization
  int64_t stack_trace_depth = 1024;  // 0 is no limit.
  bool stack_traces = true;
  bool disable_explicit_gc = false;
  bool helpful_null_pointer_messages = true;
};

// Once the VM is created, only the writeable flags change, and only while the
// world is stopped.
Options& options();

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_OPTIONS_H_
