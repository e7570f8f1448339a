// The dumper's side of classes/unseen_classes.h: it works out which classes a
// run can do without until it asks for them, and hides those.

#ifndef TENON_VM_ARCHIVE_HIDING_H_
#define TENON_VM_ARCHIVE_HIDING_H_

#include <cstdint>
#include <set>
#include <string>

namespace tenon::vm::archive {

// The classes from that index on count as part of boot only if boot asks for
// them too.
void NoteLoadedAheadOfBoot(uint32_t first_index);
// Every run has the classes that have been asked for until now.
void NoteEndOfBoot();

// `properties` are those that linking has read. No Java can run afterwards.
void HideClassesAfterBoot(const std::set<std::string>& properties);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_HIDING_H_
