// The collections that no lack of room prompts: those that the program asks
// for, and periodic ones. Only a marking finds an object that has died old, so
// without the latter its cleaner could wait for ever, and a file or native
// memory with it.

#ifndef TENON_VM_COLLECTION_REQUESTS_H_
#define TENON_VM_COLLECTION_REQUESTS_H_

#include <cstdint>

#include "vm/memory/memory.h"

namespace tenon::vm::memory {

void AddRequestFlags(FlagTable& flags);

// For the collector, as a collection ends.
void PostponePeriodicCollections(bool was_whole_heap);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_REQUESTS_H_
