// What the rest of the VM sees of the flight recorder. Its policy is the JDK's
// own jdk.jfr module; docs/flight-recorder.md has the design.

#ifndef TENON_VM_RECORDER_RECORDER_H_
#define TENON_VM_RECORDER_RECORDER_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/flag_table.h"
#include "vm/core/thread.h"
#include "vm/reflection/native_table.h"

namespace tenon::vm::recorder {

struct Options {
  bool is_allowed = true;
  std::vector<std::string> recordings;
  std::vector<std::string> configuration;
};
[[clang::no_destroy]] constinit inline Options recorder_options;

inline void AddFlags(FlagTable& flags) {
  flags.Add("FlightRecorder", &recorder_options.is_allowed,
            "Lets the program and its tools make flight recordings.");
  flags.Add("FlightRecorderOptions", &recorder_options.configuration,
            "The flight recorder's repository, stackdepth and sizes.");
  flags.Add("StartFlightRecording", &recorder_options.recordings,
            "Starts a recording; :help lists its options.");
}

inline bool HasOptions() {
  return !recorder_options.recordings.empty() ||
         !recorder_options.configuration.empty();
}
// Does what they ask for, once Java runs. If it cannot, it says why and ends
// the process.
void ApplyOptions(Thread& thread);

std::span<const NativeClass> Natives();

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_RECORDER_H_
