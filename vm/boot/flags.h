// The -XX flags: the VM's own, its components', and HotSpot's.

#ifndef TENON_VM_BOOT_FLAGS_H_
#define TENON_VM_BOOT_FLAGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"
#include "vm/boot/collector_flags.h"
#include "vm/settings/flags.h"

namespace tenon::vm {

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

// For DeclareFlagsWith.
void DeclareFlags(FlagTable& flags);

// Takes what follows "-XX:". Returns what is wrong with it, or nothing.
std::optional<std::string> ApplyFlag(std::string_view setting);

// Once all options are read, names those that ask for something that Tenon does
// not do.
void WarnOfUnsupported();

// Prints the lists that the flags ask for. The heap has its size by now.
void PrintRequestedLists();
void PrintAllFlags();

// Starts the periodic work that the flags ask for. Java runs by now.
void StartRequestedThreads();

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_FLAGS_H_
