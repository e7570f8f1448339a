// What a booted heap knows of its process, and how the dumper takes that out.
// archive.h has the steps that put it back.

#ifndef TENON_VM_ARCHIVE_PROCESS_STATE_H_
#define TENON_VM_ARCHIVE_PROCESS_STATE_H_

#include "vm/core/metadata.h"

namespace tenon::vm::archive {

// Whether the class's initialiser captures something of the process: a cached
// JNI id, a library, a thread, a property. It is archived as not initialised,
// and so are its subclasses, and each process initialises it anew.
bool BelongsToProcess(const Class* klass);

// Makes that hold for a class that turns out to read a changeable property.
void LeaveToEachRun(const Class* klass);
bool IsLeftToEachRun(const Class* klass);

// Whether a restore patches what the class's initialiser took from the process.
bool IsPatchedAtRestore(const Class* klass);

// Whether it would be a mistake to archive an instance.
bool MustNotBeArchived(const Class* klass);

// Leaves the application loader with nothing to load from.
void DropClassPath();

// No Java can run afterwards. Returns false if it throws.
[[nodiscard]] bool ScrubProcessState(Thread& thread);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_PROCESS_STATE_H_
