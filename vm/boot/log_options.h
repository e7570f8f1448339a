// -Xlog:SELECTIONS[:OUTPUT], for the logs that Tenon has.

#ifndef TENON_VM_BOOT_LOG_OPTIONS_H_
#define TENON_VM_BOOT_LOG_OPTIONS_H_

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/mutex.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

class LogOptions {
 public:
  explicit LogOptions(memory::Options& memory) : memory_(memory) {}

  // Returns what is wrong with the option, or nothing.
  std::optional<std::string> Parse(std::string_view option);

 private:
  bool Select(std::string_view selection, std::FILE* output);
  std::FILE* Open(std::string_view output);

  memory::Options& memory_;
  const int64_t start_ = MonotonicNanoseconds();
  std::vector<std::pair<std::string, std::FILE*>> files_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_LOG_OPTIONS_H_
