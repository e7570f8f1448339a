// What must be the same in a launch as it was in the dumper, for an archive to
// change nothing that the program can see.

#ifndef TENON_VM_ARCHIVE_CONDITIONS_H_
#define TENON_VM_ARCHIVE_CONDITIONS_H_

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cds/cache.h"

namespace tenon::vm::archive {

// Names this build of the VM,
std::string BuildId();
// and that with this JDK.
std::string Identity();

// Why this launch cannot use any archive, or null.
const char* ReasonToBootCold();

// Whether a restore applies the property, so that no archive depends on it.
bool IsAppliedAtRestore(std::string_view property);

// The options that the dumper needs, to boot as this launch has. No property is
// among them unless its value is a mere switch.
std::vector<std::string> OptionsForDumper();
// Whether BrokenCondition has met a property whose value the dumper is not
// given. Then no archive that it could write would fit this launch.
bool DependsOnPrivateValue();

class Conditions {
 public:
  Conditions();

  // Returns false if its value cannot be known before Java runs.
  [[nodiscard]] bool AddProperty(std::string_view key);
  void AddModulePath();

  // With their present values.
  std::string Encode(const cds::Cache& cache) const;

 private:
  std::set<std::string> names_;
};

// Names a condition that does not hold now, if there is one.
std::optional<std::string> BrokenCondition(std::string_view encoded,
                                           const cds::Cache& cache);

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_CONDITIONS_H_
