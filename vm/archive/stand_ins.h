// The loaders in which the rehearsal defines an application's classes, and how
// the dumper gets rid of them.

#ifndef TENON_VM_ARCHIVE_STAND_INS_H_
#define TENON_VM_ARCHIVE_STAND_INS_H_

#include <string>

#include "vm/core/loader.h"

namespace tenon::vm::archive {

// It is a child of `parent`, or else of the platform loader. Null if it throws.
Loader* NewStandInLoader(Thread& thread, const Loader* parent);

// Does what a collection would if nothing held them, but leaves the library's
// caches of all that does not lead to one. Their class files stay. Adds a line
// to `objections` if something does hold one.
void DropStandIns(std::string& objections);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_STAND_INS_H_
