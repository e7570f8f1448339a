// Keeps the figures of memory/statistics.h.

#ifndef TENON_VM_COLLECTION_OBSERVER_H_
#define TENON_VM_COLLECTION_OBSERVER_H_

#include "collectors/activity.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::vm::memory {

// For the bindings, once the collector exists.
void Observe(const heap::Heap& heap, collectors::Description description,
             collectors::Options& options);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_OBSERVER_H_
