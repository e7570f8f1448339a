// The names that a command line for HotSpot 25 may use. Knowing them all is how
// Tenon tells a flag that it can do without from a misspelt one.

#ifndef TENON_VM_SETTINGS_HOTSPOT_NAMES_H_
#define TENON_VM_SETTINGS_HOTSPOT_NAMES_H_

#include <string_view>
#include <vector>

namespace tenon::vm {

// Hints only tune HotSpot's compilers, collectors and tables, or unlock other
// flags. Whatever their values, a program's results, output and files are ones
// that HotSpot could give, so they pass silently. Nothing else belongs here.
std::vector<std::string_view> HintSwitches();
std::vector<std::string_view> HintNumbers();
std::vector<std::string_view> HintTexts();

// Flags that change behaviour, each with the setting that asks for what Tenon
// does anyway: "+Name", "-Name" or "Name=value". Any other gets a warning.
std::vector<std::string_view> FixedSettings();
// Those that have no such setting.
std::vector<std::string_view> OtherNumbers();

std::vector<std::string_view> HotSpotLogTags();

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_HOTSPOT_NAMES_H_
