// The files /tmp/hsperfdata_USER/PID, by which tools find a VM's counters.
//
// Anybody may make such a folder, so one is used only if it is no link, belongs
// to the user, and can be changed by nobody else. A VM holds a lock on its file
// for as long as it has it mapped, as HotSpot does. That tells the file of a
// live process in another container from that of one that was killed.

#ifndef TENON_VM_MANAGEMENT_COUNTER_FILE_H_
#define TENON_VM_MANAGEMENT_COUNTER_FILE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tenon::vm::management {

inline constexpr char kToolsFolder[] = "/tmp";

// This user's. It may take as long as the system's list of users does.
std::string CounterFolder();

// Makes this process's file in `folder`, with that content, and maps it. It
// also removes the files that killed processes have left. Empty if it cannot.
std::span<char> CreateCounterFile(const std::string& folder,
                                  std::string_view content);

// Maps the file of a process, for reading. Empty if it has none.
std::span<char> MapCounterFile(int32_t process);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_COUNTER_FILE_H_
