// The part of class accessibility (JVMS 5.4.4) that modules decide.
#ifndef TENON_MODULES_ACCESS_H_
#define TENON_MODULES_ACCESS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "modules/module_entry.h"

namespace tenon::modules {

// Whether code in `from` may use the public classes of `package`.
inline bool CanAccess(const ModuleEntry& from, const PackageEntry& package) {
  return from.Reads(package.module()) && package.IsExportedTo(from);
}

// One side of a refused access.
struct AccessParty {
  std::string_view class_name;  // With dots.
  const PackageEntry& package;
  uint32_t module_identity_hash;  // Names the module if it is unnamed.
};

// The message of the IllegalAccessError, when CanAccess has said no.
std::string ExplainRefusal(const AccessParty& from, const AccessParty& to);

}  // namespace tenon::modules

#endif  // TENON_MODULES_ACCESS_H_
