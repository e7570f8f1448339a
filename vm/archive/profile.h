// What a run used, as the dumper needs to know it. A profile only steers the
// dumper's work, so one from another JDK, or a wrong one, does no harm. Its
// compiled code is dropped unless it is intact, and from this very build
// with references of this width.
//
// A run never hands out the bytes or the names of its own classes, since it may
// have generated, decrypted or downloaded them. It gives a clue to each, and
// the files to look in. What is found there takes the clue's place (proof.h).

#ifndef TENON_VM_ARCHIVE_PROFILE_H_
#define TENON_VM_ARCHIVE_PROFILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cds/file.h"

namespace tenon::vm::archive {

struct Profile {
  struct MethodUse {
    bool WasLinked(uint32_t bci) const {
      return bci / 8 < linked.size() && (linked[bci / 8] >> bci % 8 & 1) != 0;
    }

    std::string_view name;
    std::string_view descriptor;
    std::string_view linked;  // A bit for each byte of code.
    bool ran = false;         // If not, the run only had it from its archive.
    uint16_t index = 0;       // In its class file. With a clue, it has no name.
  };
  struct Clue {
    static constexpr uint64_t kAnyFingerprint = 0;
    static constexpr uint64_t kNoFile = UINT64_MAX;
    static uint64_t HashOf(std::string_view class_name);

    uint64_t name_hash = 0;
    uint64_t fingerprint = kAnyFingerprint;  // ClassFile::Fingerprint
    // Which of `files` its loader named, if a run would count it as a miss.
    uint64_t file = kNoFile;
  };
  struct ClassUse {
    std::string_view name;
    std::string_view bytes;  // Empty for one of the JDK's.
    std::vector<MethodUse> methods;
    std::optional<Clue> clue;  // In place of the name and the bytes.
  };
  // A class file, or a jar.
  struct File {
    std::string_view path;
    cds::FileIdentity identity;
  };

  std::string Encode() const;
  // The result points into `encoded`.
  static std::optional<Profile> Decode(std::string_view encoded);

  uint32_t generation = 0;
  // Whether the JDK's classes that list no methods have those of the base
  // profile. It spares a short run describing all that it did not use.
  bool leans_on_base = false;
  std::string_view code;          // From compiler::SaveCode.
  std::string_view code_use;      // What the run made of its own archive's.
  std::vector<ClassUse> classes;  // Each after its supertypes.
  std::vector<File> files;
};

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_PROFILE_H_
