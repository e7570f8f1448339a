// The table of -XX flags. boot/flags.cc declares what is in it.

#ifndef TENON_VM_SETTINGS_FLAGS_H_
#define TENON_VM_SETTINGS_FLAGS_H_

#include <string_view>

#include "base/flag_table.h"

namespace tenon::vm {

// Before any option is read. `declare` is called when the table is first
// needed, so a command line without -XX options does not pay for it.
void DeclareFlagsWith(void (*declare)(FlagTable& flags));
const FlagTable& AllFlags();

// Whether the command line has set the flag.
bool WasFlagGiven(std::string_view name);

}  // namespace tenon::vm

#endif  // TENON_VM_SETTINGS_FLAGS_H_
