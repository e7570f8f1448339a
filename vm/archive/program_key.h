#ifndef TENON_VM_ARCHIVE_PROGRAM_KEY_H_
#define TENON_VM_ARCHIVE_PROGRAM_KEY_H_

#include <optional>
#include <string>

#include "cds/cache.h"

namespace tenon::vm::archive {

// Tells this launch's program from others, if it names one. That need only be
// good enough for speed: classes are matched by their bytes, and the rest by
// the archive's conditions.
//
// Files count by what is in them, never by their names, which may hold a
// version or be new in every run; and by so little of that as stays the same
// from one build to the next. The program's arguments do not count.
std::optional<std::string> ProgramKey(const cds::Cache& cache);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_PROGRAM_KEY_H_
