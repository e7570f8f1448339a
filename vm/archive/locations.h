// Where archives are kept.

#ifndef TENON_VM_ARCHIVE_LOCATIONS_H_
#define TENON_VM_ARCHIVE_LOCATIONS_H_

#include <string>

#include "cds/archive.h"
#include "cds/cache.h"

namespace tenon::vm::archive {

// It is in the LibraryFolder(), with the base archive.
std::string InstalledProfile();

const cds::Cache& UserCache();
// The paths in the cache. They are empty if it is not in use.
std::string CachedBase(const std::string& identity);
// Also empty if no program was named. The first answer stands, as the program
// may remove its jars.
const std::string& CachedApplication(const std::string& identity);

// What Restore found, for saving.h.
struct Findings {
  cds::FileIdentity application;  // Or the named file, if that was used.
  cds::FileIdentity cached_base;
  bool used_application = false;
  bool used_explicit_file = false;
  bool lacks_base = false;  // For this build and JDK.
};
extern Findings findings;

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_LOCATIONS_H_
