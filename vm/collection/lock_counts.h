// The locks of -XX:+LogSerialWork. They are counted in Mutex itself, so none is
// left out, shared or not.

#ifndef TENON_VM_COLLECTION_LOCK_COUNTS_H_
#define TENON_VM_COLLECTION_LOCK_COUNTS_H_

#include "collectors/options.h"

namespace tenon::vm::memory {

// From now on, counts each acquisition of any mutex, and logs the counts at the
// end of each collection.
void StartCountingLocks(const collectors::Options& options);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_LOCK_COUNTS_H_
