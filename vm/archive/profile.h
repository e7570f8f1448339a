// What a run used, as the dumper needs to know it. A profile only steers the
// dumper's work, so one from another JDK, or a wrong one, does no harm. Its
// compiled code is dropped unless it is intact, and from this very build.

#ifndef TENON_VM_ARCHIVE_PROFILE_H_
#define TENON_VM_ARCHIVE_PROFILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::vm::archive {

struct Profile {
  struct MethodUse {
    bool WasLinked(uint32_t bci) const {
      return bci / 8 < linked.size() && (linked[bci / 8] >> bci % 8 & 1) != 0;
    }

    std::string_view name;
    std::string_view descriptor;
    std::string_view linked;  // A bit for each byte of code.
    bool ran;                 // If not, the run only had it from its archive.
  };
  struct ClassUse {
    std::string_view name;
    std::string_view bytes;  // Empty for one of the JDK's.
    std::vector<MethodUse> methods;
  };

  // Of the present run. It reads metadata alone, and takes no lock.
  static std::string Record();
  // The result points into `encoded`.
  static std::optional<Profile> Decode(std::string_view encoded);

  uint32_t generation = 0;
  std::string_view code;          // From compiler::SaveCode.
  std::string_view code_use;      // What the run made of its own archive's.
  std::vector<ClassUse> classes;  // Each after its supertypes.
};

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_PROFILE_H_
