#ifndef TENON_VM_ARCHIVE_HOTSPOT_OPTIONS_H_
#define TENON_VM_ARCHIVE_HOTSPOT_OPTIONS_H_

#include <string>

namespace tenon::vm::archive {

// Puts what HotSpot's flags for CDS and AOT caches ask for in terms of the
// other options: an AOT configuration is a profile, and an AOT cache is an
// archive. For -XX:AOTMode=create it writes that, and exits. Returns false
// after setting `error`.
[[nodiscard]] bool ApplyHotSpotOptions(std::string& error);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_HOTSPOT_OPTIONS_H_
