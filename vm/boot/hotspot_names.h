// The names that a command line for HotSpot 25 may use. Knowing them all is how
// Tenon tells a flag that it can do without from a misspelt one.

#ifndef TENON_VM_BOOT_HOTSPOT_NAMES_H_
#define TENON_VM_BOOT_HOTSPOT_NAMES_H_

#include <string_view>
#include <vector>

namespace tenon::vm {

std::vector<std::string_view> HotSpotSwitches();
std::vector<std::string_view> HotSpotNumberFlags();
std::vector<std::string_view> HotSpotTextFlags();
std::vector<std::string_view> HotSpotLogTags();

}  // namespace tenon::vm

#endif  // TENON_VM_BOOT_HOTSPOT_NAMES_H_
