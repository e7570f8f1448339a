// Whether the heap's slots are narrow or wide.

#ifndef TENON_VM_COLLECTION_WIDTH_H_
#define TENON_VM_COLLECTION_WIDTH_H_

#include "base/flag_table.h"
#include "collectors/options.h"

namespace tenon::vm::memory {

void AddWidthFlags(FlagTable& flags);

// Sets vm::heap_slot_size for such a heap, and makes the flag say what came of
// it.
void ChooseWidth(const collectors::Options& options);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_WIDTH_H_
