// The collections that no lack of room prompts: those that the program asks
// for, and periodic ones. Only a marking finds an object that has died old, so
// without the latter its cleaner could wait for ever, and a file or native
// memory with it.

#ifndef TENON_VM_COLLECTION_REQUESTS_H_
#define TENON_VM_COLLECTION_REQUESTS_H_

#include <cstdint>

#include "vm/memory/memory.h"

namespace tenon::vm::memory {

enum class Manner : uint8_t {
  kFull,        // As thoroughly as the collector can, however long the pause.
  kConcurrent,  // With short pauses, if it has a way.
  kShrinking,   // The same, and what is free then goes back to the system.
};
// Collects the whole heap. `cause` is a literal, for the log.
void Collect(Thread& thread, const char* cause, Manner manner);

void AddRequestFlags(FlagTable& flags);

// Once Java runs, and again whenever a flag has changed.
void PlanPeriodicCollections();
// For the collector, as a collection ends.
void PostponePeriodicCollections(bool was_whole_heap);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_REQUESTS_H_
