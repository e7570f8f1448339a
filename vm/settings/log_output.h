// A place that log lines go to: a standard stream, or a file that is rotated.

#ifndef TENON_VM_SETTINGS_LOG_OUTPUT_H_
#define TENON_VM_SETTINGS_LOG_OUTPUT_H_

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/units.h"

namespace tenon::vm {

// One thread at a time may use it. The setters take parts of an -Xlog option,
// and they and Open return what is wrong, or nothing.
class LogOutput {
 public:
  // "stdout", "stderr", or a file's path.
  explicit LogOutput(std::string name) : name_(std::move(name)) {}

  const std::string& name() const { return name_; }

  std::optional<std::string> SetDecorators(std::string_view list);
  std::optional<std::string> SetOptions(std::string_view list);
  // A file that exists is first put aside, as if it had become full.
  std::optional<std::string> Open();

  void Write(const char* tags, const char* text);

 private:
  static constexpr uint32_t kUptimeLevelAndTags = 0b1100'0000'0100;

  std::string Decorate(const char* tags) const;
  void PutAside() const;

  const std::string name_;
  std::FILE* stream_ = nullptr;
  uint32_t decorators_ = kUptimeLevelAndTags;  // A bit for each.
  uint32_t files_kept_ = 5;
  Bytes size_limit_ = MiB(20);
  Bytes size_;
  bool rotates_ = false;
};

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_LOG_OUTPUT_H_
