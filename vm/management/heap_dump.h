// The heap as a file in the HPROF format, and as a table of classes. Both hold
// what is reachable, need no room in the heap, and stop the world.

#ifndef TENON_VM_MANAGEMENT_HEAP_DUMP_H_
#define TENON_VM_MANAGEMENT_HEAP_DUMP_H_

#include <optional>
#include <string>

#include "vm/core/thread.h"

namespace tenon::vm::management {

// Writes a new file that only this user can read, or with `overwrite` replaces
// one. Returns the reason if it fails; if not, sets `summary`. A
// `gzip_level` from 1 to 9 compresses it.
std::optional<std::string> DumpHeap(Thread& thread, const std::string& path,
                                    bool overwrite, std::string& summary,
                                    int gzip_level = 0);

// The instances and bytes of each class, the largest first.
std::string ClassHistogram(Thread& thread);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_HEAP_DUMP_H_
