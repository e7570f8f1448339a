// A symbolic reference that has failed to link fails the same way ever after
// (JVMS 5.4.3). `key` is the place where its result would have been kept.

#ifndef TENON_VM_CORE_RESOLUTION_FAILURES_H_
#define TENON_VM_CORE_RESOLUTION_FAILURES_H_

#include "vm/core/metadata.h"

namespace tenon::vm {

// Remembers the pending exception, if it is a LinkageError.
void RememberLinkageError(Thread& thread, Class* holder, const void* key);

// Throws, and returns true, if one is remembered.
bool RepeatLinkageError(Thread& thread, const Class* holder, const void* key);

}  // namespace tenon::vm

#endif  // TENON_VM_CORE_RESOLUTION_FAILURES_H_
