#ifndef TENON_BASE_CGROUP_H_
#define TENON_BASE_CGROUP_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/units.h"

namespace tenon {

// The tightest limit that this process's control group, of version 1 or 2, or
// any group above it sets. `root` is put before /proc and /sys.
std::optional<Bytes> CgroupMemoryLimit(std::string_view root = "");
// In processors, rounded up.
std::optional<int64_t> CgroupProcessorLimit(std::string_view root = "");

}  // namespace tenon

#endif  // TENON_BASE_CGROUP_H_
