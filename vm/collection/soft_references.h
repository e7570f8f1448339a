// Soft references age as they do on HotSpot. Java stamps one, when it is made
// and when it is read, with a clock that each collection moves on. One whose
// stamp lags by more than -XX:SoftRefLRUPolicyMSPerMB for each megabyte that
// the last collection left free is treated as weak.

#ifndef TENON_VM_COLLECTION_SOFT_REFERENCES_H_
#define TENON_VM_COLLECTION_SOFT_REFERENCES_H_

#include "base/flag_table.h"
#include "base/units.h"
#include "vm/memory/ref.h"

namespace tenon::vm::memory {

void AddSoftReferenceFlags(FlagTable& flags);

// The clock counts from here, so Java's first reading of it is rightly zero.
void StartSoftReferenceClock();

// For the collector, as a collection ends.
void AgeSoftReferences(Bytes free);

// For any of its threads.
bool IsLongUnused(Ref soft_reference);

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_SOFT_REFERENCES_H_
