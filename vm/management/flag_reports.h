// Reading and changing the -XX flags of a VM that is running.

#ifndef TENON_VM_MANAGEMENT_FLAG_REPORTS_H_
#define TENON_VM_MANAGEMENT_FLAG_REPORTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vm/core/thread.h"

namespace tenon::vm::management {

struct FlagReport {
  enum class Origin : uint8_t { kDefault, kCommandLine, kManagement };

  std::string ValueAsText() const;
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

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_FLAG_REPORTS_H_
