// Identity hashes. Programs come to depend on their being the same in every
// run, through the order of a HashSet of enums or of plain objects. So nothing
// that an archive lets a run skip may disturb them:
//
// - A class's mirror and an enum constant get one from their names.
// - The objects with which the library links call sites draw from a sequence of
//   their own.
// - Any other draws from its thread's, which depends on the thread's number
//   alone, and starts again when boot is over.

#ifndef TENON_VM_OBJECTS_IDENTITY_HASH_H_
#define TENON_VM_OBJECTS_IDENTITY_HASH_H_

#include <cstdint>

#include "vm/core/thread.h"

namespace tenon::vm {

// Never 0. Reaches no safepoint.
int32_t IdentityHash(Thread& thread, Ref object);

// For the thread that has booted the VM.
void RestartIdentityHashes(Thread& thread);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_IDENTITY_HASH_H_
