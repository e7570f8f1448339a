// Publishing counters for `jps`, `jstat` and `jcmd -l`.
//
// Nothing in the VM writes to their file as it works: a store to a mapped file
// may wait for the disk, and would hold up a pause. One thread samples what the
// VM counts anyway. It is started late, so a short run has neither it nor a
// file.

#ifndef TENON_VM_MANAGEMENT_PERF_DATA_H_
#define TENON_VM_MANAGEMENT_PERF_DATA_H_

#include "vm/core/thread.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm::management {

void AddPerfDataFlags(FlagTable& flags);

// Once Java has booted, and signals are dispatched.
void PlanPerfData(Thread& thread);

// Both remove the file. The second takes no lock, and is for a crash.
void EndPerfData();
void RemovePerfDataFile();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_PERF_DATA_H_
