// Decides whether a run has something to save, and starts the dumper.

#ifndef TENON_VM_ARCHIVE_SAVING_H_
#define TENON_VM_ARCHIVE_SAVING_H_

#include <string>

#include "vm/core/thread.h"

namespace tenon::vm::archive {

// These come after the findings (locations.h) are made.

// Whether this run may write an archive or a profile,
bool MaySave();
// and whether to the cache.
bool MayUpdateCache();

// Whether the program's archive misses so many of this run's classes that it is
// to be written again. The calling thread is running.
bool LacksClasses();

// Has the cache's archives written in the background, if they are missing or
// outdated. `thread` is as for RecordProfile.
void UpdateCache(Thread* thread);
// Has that done once the program has settled, in case it never exits.
void UpdateCacheWhileRunning();

// Writes an archive from `profile`, a path, or if that is empty from this run,
// whose world is then stopped. Says why if it fails.
bool WriteArchive(const std::string& path, const std::string& profile = "");

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_SAVING_H_
