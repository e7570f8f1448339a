// The -XX flags: the VM's own, its components', and HotSpot's.

#ifndef TENON_VM_BOOT_FLAGS_H_
#define TENON_VM_BOOT_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/units.h"
#include "vm/boot/collector_flags.h"

namespace tenon::vm {

struct Thread;

// Those that are acted on once, as the VM starts.
struct StartFlags {
  CollectorChoice collector = {};
  Bytes direct_memory;
  int64_t stack_kilobytes = 0;
  int64_t largest_cached_integer = 128;
  int64_t trim_milliseconds = 0;
  bool ignore_unrecognized = false;
  bool log_collections = false;
  bool log_collection_details = false;
  bool print_command_line = false;
  bool print_components = false;
  bool print_flags = false;
  bool print_ignored = false;
  bool print_initial_flags = false;
  bool print_options = false;
  bool print_warnings = true;
};
StartFlags& start_flags();

// Takes what follows "-XX:". Returns what is wrong with it, or nothing.
std::optional<std::string> ApplyFlag(std::string_view setting);

// Notes an option that asks for something that Tenon does not do.
void NoteUnsupported(std::string_view option);
// Once all options are read, names those and the flags of that kind.
void WarnOfUnsupported();

// Whether the command line has set the flag.
bool WasFlagGiven(std::string_view name);

// Prints the lists that the flags ask for. The heap has its size by now.
void PrintRequestedLists();
void PrintAllFlags();

// Starts the periodic work that the flags ask for. Java runs by now.
void StartRequestedThreads();

struct FlagReport {
  enum class Origin : uint8_t { kDefault, kCommandLine, kManagement };

  // "-XX:+Name" or "-XX:Name=value".
  std::string AsOption() const;

  std::string_view name;
  std::variant<bool, int64_t, std::string, double> value;
  Origin origin = Origin::kDefault;
  bool is_writeable = false;
};
// Every flag, and the facts about objects that libraries ask by a flag's name.
// The caller is running.
std::vector<FlagReport> ReportFlags();

// Sets a writeable flag while the VM runs, which stops the world. A switch
// takes "true" or "false", or 1 or 0. Returns what is wrong, or nothing.
std::optional<std::string> ChangeFlag(Thread& thread, std::string_view name,
                                      std::string_view value);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_FLAGS_H_
