// The lists of HotSpot's -XX:DumpLoadedClassList and -XX:SharedClassListFile. A
// line that begins with a class's internal name counts, and no other.

#ifndef TENON_VM_ARCHIVE_CLASS_LIST_H_
#define TENON_VM_ARCHIVE_CLASS_LIST_H_

#include <string>
#include <string_view>

#include "base/arena.h"
#include "vm/archive/profile.h"

namespace tenon::vm::archive {

// Of a proven profile.
std::string ClassListOf(const Profile& profile);

// Has the profile ask for each class, in the JDK and on the class path. It then
// points into `list` and `arena`.
void AddClassList(std::string_view list, Profile& profile, Arena& arena);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_CLASS_LIST_H_
