// HotSpot's flags for choosing a collector. A runtime has just one, so they
// choose a runtime: the launcher acts on them, and the VM only checks them.

#ifndef TENON_VM_LAUNCH_RUNTIME_FLAGS_H_
#define TENON_VM_LAUNCH_RUNTIME_FLAGS_H_

#include <array>
#include <string_view>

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

}  // namespace tenon::vm

#endif  // TENON_VM_LAUNCH_RUNTIME_FLAGS_H_
