#include "vm/boot/log_options.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "vm/archive/archive.h"
#include "vm/core/universe.h"

namespace tenon::vm {

std::optional<std::string> LogOptions::Parse(std::string_view option) {
  // Decorators and output options may follow; the format of a line is fixed.
  std::vector<std::string_view> parts = absl::StrSplit(option, ':');
  parts.resize(3);
  std::string_view selections = parts[1].empty() ? "all" : parts[1];
  if (selections == "disable") selections = "all=off";
  std::FILE* output = Open(parts[2]);
  if (output == nullptr) {
    return absl::StrCat(option,
                        ": cannot open the log file: ", std::strerror(errno));
  }
  for (const std::string_view selection : absl::StrSplit(selections, ',')) {
    if (!Select(selection, output)) {
      return absl::StrCat("Invalid -Xlog option '", option,
                          "': Tenon has no log '", selection,
                          "'. It has gc, gc*, class+load and cds.");
    }
  }
  return std::nullopt;
}

bool LogOptions::Select(std::string_view selection, std::FILE* output) {
  const auto [tags, level] = std::pair<std::string_view, std::string_view>(
      absl::StrSplit(selection, absl::MaxSplits('=', 1)));
  // Every line is at the level "info".
  const bool is_off = level == "off" || level == "error" || level == "warning";
  if (!is_off && !level.empty() && level != "info" && level != "debug" &&
      level != "trace") {
    return false;
  }
  const Log log = is_off ? Log() : Log(output, start_);
  const bool gc_details = tags == "all" || tags == "gc*";
  const bool gc = gc_details || tags == "gc";
  const bool classes = tags == "all" || tags == "class*" ||
                       absl::StripSuffix(tags, "*") == "class+load";
  const bool archives = tags == "all" || absl::StripSuffix(tags, "*") == "cds";
  if (archives) archive::archive_options().log = log;
  if (gc) memory_.log = log;
  if (gc_details) memory_.detail_log = log;
  if (classes) core_options().class_load_log = log;
  // A log that Tenon does not have is off already.
  return gc || classes || archives || is_off;
}

std::FILE* LogOptions::Open(std::string_view output) {
  if (output.empty() || output == "stdout") return stdout;
  if (output == "stderr") return stderr;
  const std::string path =
      absl::StrReplaceAll(absl::StripPrefix(output, "file="),
                          {{"%p", absl::StrCat(getpid())}, {"\"", ""}});
  for (const auto& [open_path, file] : files_) {
    if (open_path == path) return file;
  }
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (file != nullptr) files_.emplace_back(path, file);
  return file;
}

}  // namespace tenon::vm
