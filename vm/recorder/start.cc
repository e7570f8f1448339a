#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/str_split.h"
#include "base/log.h"
#include "vm/core/string_chars.h"
#include "vm/management/recording_commands.h"
#include "vm/objects/known_fields.h"
#include "vm/recorder/recorder.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm::recorder {
namespace {

// This is the one line of a log that is on unasked.
bool IsAnnounced() {
  return std::ranges::none_of(options().arguments, [](std::string_view option) {
    const auto has = [option](std::string_view selection) {
      return option.find(selection) != std::string_view::npos;
    };
    return option.starts_with("-Xlog") &&
           (has(":disable") || has("jfr+startup=off") || has("jfr*=off") ||
            has("jfr+startup=error") || has("jfr+startup=warning"));
  });
}

void ExitIfThrown(Thread& thread, const char* flag) {
  const Ref problem = thread.TakeException();
  if (!problem) return;
  const Ref message = known::throwable_message.Get(problem);
  Print(stderr, "Error occurred during initialization of VM\n-XX:%s: %s\n",
        flag,
        (message ? ToUtf8(message) : problem.klass()->ExternalName()).c_str());
  Halt(thread, 1);
}

}  // namespace

void ApplyOptions(Thread& thread) {
  for (const std::string& settings : recorder_options.configuration) {
    const std::vector<std::string> words =
        absl::StrSplit(settings, ',', absl::SkipEmpty());
    management::ConfigureRecorder(thread, words, /*is_verbose=*/false);
    ExitIfThrown(thread, "FlightRecorderOptions");
  }
  for (const std::string& settings : recorder_options.recordings) {
    const std::string output =
        management::StartFirstRecording(thread, settings);
    ExitIfThrown(thread, "StartFlightRecording");
    if (settings == "help") {
      Print(stdout, "%s", output.c_str());
      Halt(thread, 0);
    }
    if (!IsAnnounced()) continue;
    for (const std::string_view line :
         absl::StrSplit(output, '\n', absl::SkipEmpty())) {
      Log(stdout, options().start_time)
          .Info("jfr,startup", "%s", std::string(line).c_str());
    }
  }
}

}  // namespace tenon::vm::recorder
