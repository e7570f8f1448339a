// HotSpot's flags for choosing a collector. A runtime has just one, so they
// choose a runtime: the launcher acts on them, and the VM only checks them.

#ifndef TENON_VM_BOOT_COLLECTOR_FLAGS_H_
#define TENON_VM_BOOT_COLLECTOR_FLAGS_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm {

struct CollectorFlag {
  const char* name;
  std::string_view runtime;
};

inline constexpr auto kCollectorFlags = std::to_array<CollectorFlag>({
    {"UseG1GC", "tenon"},
    {"UseParallelGC", "tenon"},
    {"UseSerialGC", "tenon"},
    {"UseShenandoahGC", "tenon-lowpause"},
    {"UseZGC", "tenon-lowpause"},
});

// Which of them are on.
using CollectorChoice = std::array<bool, kCollectorFlags.size()>;

void AddCollectorFlags(FlagTable& flags, CollectorChoice& choice);
// Returns what is wrong, or nothing. Warns if the choice is another runtime.
std::optional<std::string> CheckCollectorFlags(const CollectorChoice& choice);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_COLLECTOR_FLAGS_H_
