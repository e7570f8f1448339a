// What the VM can say about its own age and its classes.

#ifndef TENON_VM_MANAGEMENT_CENSUS_H_
#define TENON_VM_MANAGEMENT_CENSUS_H_

#include <cstdint>

namespace tenon::vm::management {

// From the VM's creation to `time`, a value of MonotonicNanoseconds().
int64_t UptimeMillisecondsAt(int64_t time);
int64_t UptimeMilliseconds();
// The time of that creation on the wall clock.
int64_t StartEpochMilliseconds();

// Reaches no safepoint. Array classes do not count.
int64_t CountLoadedClasses();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_CENSUS_H_
