// An application's classes, and their lambdas, on their way into an archive and
// out of it.

#ifndef TENON_VM_ARCHIVE_ARCHIVED_CLASSES_H_
#define TENON_VM_ARCHIVE_ARCHIVED_CLASSES_H_

#include <span>

#include "base/arena.h"
#include "vm/archive/snapshot.h"

namespace tenon::vm::archive {

// For the dumper: lists every class of the rehearsal, and the lambdas that were
// made for them.
void CollectApplicationClasses(Snapshot& snapshot, Arena& arena);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_ARCHIVED_CLASSES_H_
