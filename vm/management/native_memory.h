// What the process's memory is used for: -XX:NativeMemoryTracking, and the
// command VM.native_memory. Scripts read the report, so it has HotSpot's form.

#ifndef TENON_VM_MANAGEMENT_NATIVE_MEMORY_H_
#define TENON_VM_MANAGEMENT_NATIVE_MEMORY_H_

#include <string>

#include "vm/core/thread.h"
#include "vm/management/commands.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm::management {

void AddNativeMemoryFlags(FlagTable& flags);

std::string ReportNativeMemory(Thread& thread, const Arguments& arguments);
inline constexpr Parameter kNativeMemoryParameters[] = {
    {"summary", Parameter::Kind::kSwitch, "Shows each use; it is the default."},
    {"baseline", Parameter::Kind::kSwitch, "Remembers the present sizes."},
    {"summary.diff", Parameter::Kind::kSwitch, "Shows the changes since then."},
    {"detail", Parameter::Kind::kSwitch, "Is not supported."},
    {"detail.diff", Parameter::Kind::kSwitch, "Is not supported."},
    {"scale", Parameter::Kind::kOption, "B, KB, MB or GB."}};

// For -XX:+PrintNMTStatistics. The world is stopped for good.
void PrintNativeMemoryIfAsked();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_NATIVE_MEMORY_H_
