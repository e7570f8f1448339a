// Reads a profile off the metadata of the present run.

#ifndef TENON_VM_ARCHIVE_RECORDING_H_
#define TENON_VM_ARCHIVE_RECORDING_H_

#include <string_view>

#include "base/arena.h"
#include "vm/archive/profile.h"
#include "vm/core/thread.h"

namespace tenon::vm::archive {

// With clues, and so fit only to be handed to a dumper. `thread` is running,
// and reaches a safepoint after each class; or it is null, and the caller has
// stopped the world. The result points into `arena`. `newer_code` is as for
// compiler::SaveCode.
Profile RecordProfile(Arena& arena, Thread* thread,
                      std::string_view newer_code);

// With nothing but what is in the JDK or in the program's files, and so fit to
// be stored. The caller has stopped the world.
Profile RecordProvenProfile(Arena& arena);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_RECORDING_H_
