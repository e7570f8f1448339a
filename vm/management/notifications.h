// Telling Java's listeners of collections and of crossed thresholds. A thread
// does it, which the first of these calls starts.

#ifndef TENON_VM_MANAGEMENT_NOTIFICATIONS_H_
#define TENON_VM_MANAGEMENT_NOTIFICATIONS_H_

#include <cstddef>

#include "base/units.h"
#include "vm/core/thread.h"

namespace tenon::vm::management {

// Each throws if the thread cannot be started. A threshold of zero is off.
void SetCollectionsReported(Thread& thread, size_t collector, bool is_on);
void SetUsageThreshold(Thread& thread, size_t pool, Bytes threshold);
void SetCollectionThreshold(Thread& thread, size_t pool, Bytes threshold);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_NOTIFICATIONS_H_
