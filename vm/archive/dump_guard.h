// Makes a dump police itself.
//
// The process can reach the Java heap in only two ways: through a property, or
// through a native method. The guard stands at both. A use is harmless if what
// comes of it is made again at restore: in the first and third phases, and in
// the initialiser of a class that process_state.h knows. Otherwise:
//
// - A property that boot reads, or a copy that boot saved, is fixed by the
//   command line. It becomes a condition of the archive.
// - A property that is read after boot is one that `main` could have set. The
//   class whose initialiser read it is left for each run to initialise.
// - A warning of the module system is kept, for each run to print.
// - Anything else that depends on the process stops the dump.

#ifndef TENON_VM_ARCHIVE_DUMP_GUARD_H_
#define TENON_VM_ARCHIVE_DUMP_GUARD_H_

#include <set>
#include <string>
#include <vector>

#include "vm/archive/conditions.h"
#include "vm/core/metadata.h"

namespace tenon::vm::archive {

// Watches every class that is loaded, now or later.
void StartGuard();
void NoteThatMainCouldRun();
// Gives all methods their own code back.
void StopGuard();

Conditions& GuardConditions();
const std::set<std::string>& PropertiesReadAfterBoot();
const std::vector<std::string>& BootWarnings();
// One line for each reason why the heap must not be archived.
const std::string& GuardObjections();

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_DUMP_GUARD_H_
