// The events that Java asks for: at an interval, or as a chunk begins or ends.
// One thread asks at a time.

#ifndef TENON_VM_RECORDER_PERIODIC_H_
#define TENON_VM_RECORDER_PERIODIC_H_

#include "vm/core/thread.h"
#include "vm/recorder/kinds.h"

namespace tenon::vm::recorder {

// Each does nothing for a kind that is not its own. The first is a safepoint.
void RecordStateOfVm(Thread& thread, Kind kind);
void RecordStateOfHost(Thread& thread, Kind kind);

}  // namespace tenon::vm::recorder

#endif  // TENON_VM_RECORDER_PERIODIC_H_
