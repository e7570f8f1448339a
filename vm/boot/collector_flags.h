// The VM's check of the flags by which the launcher has chosen a runtime.

#ifndef TENON_VM_BOOT_COLLECTOR_FLAGS_H_
#define TENON_VM_BOOT_COLLECTOR_FLAGS_H_

#include <optional>
#include <string>

#include "vm/launch/runtime_flags.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm {

void AddCollectorFlags(FlagTable& flags, CollectorChoice& choice);
// Returns what is wrong, or nothing. Warns if the choice is another runtime.
std::optional<std::string> CheckCollectorFlags(const CollectorChoice& choice);

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_COLLECTOR_FLAGS_H_
