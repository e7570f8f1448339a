// Repeats a run's loading and linking in the dumper, and none of its execution.
//
// The JDK's classes are loaded by their real loaders, and stay, hidden. An
// application's are defined by stand-in loaders, which are dropped. What
// lasts of them is their parsed files, their verification records, their lambda
// classes, and all that linking their call sites leaves in the JDK's caches of
// method types and lambda forms.

#ifndef TENON_VM_ARCHIVE_REHEARSAL_H_
#define TENON_VM_ARCHIVE_REHEARSAL_H_

#include <cstdint>
#include <span>

#include "vm/archive/profile.h"
#include "vm/core/thread.h"

namespace tenon::vm::archive {

// A start costs a page fault for each page that it touches. So before anything
// else, this loads the classes of java.base that the run used and prepares the
// methods that it executed, which packs them together. Returns the first run of
// pages that holds that code.
std::span<uint8_t> PackBusyCode(Thread& thread, const Profile& profile);

// What fails is left out. Until the JDK has booted, that is all but java.base,
// and every call site that needs Java to link it.
void Rehearse(Thread& thread, const Profile& profile, bool has_booted);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_REHEARSAL_H_
