// References that the collector has cleared, on their way to Java's Reference
// Handler thread. They are chained through `discovered`.

#ifndef TENON_VM_OBJECTS_PENDING_REFERENCES_H_
#define TENON_VM_OBJECTS_PENDING_REFERENCES_H_

#include <atomic>

#include "vm/core/thread.h"

namespace tenon::vm {

// For the collector, while the world is stopped and the heap is consistent.
// The chain runs from `first` to `last`, whose link is overwritten.
void AddPendingReferences(Ref first, Ref last);

bool HasPendingReferences();
Ref TakePendingReferences();
void WaitForPendingReferences(Thread& thread);

// While it is not zero, collections treat soft references as weak ones. It is
// for a shortage of other memory than the heap's.
constinit inline std::atomic<int> soft_reference_waivers = 0;

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_PENDING_REFERENCES_H_
