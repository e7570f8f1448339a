// What a dumper is asked to do: its input, and its duties to the cache.

#ifndef TENON_VM_ARCHIVE_DUMPER_TASK_H_
#define TENON_VM_ARCHIVE_DUMPER_TASK_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/arena.h"
#include "cds/claim.h"
#include "vm/archive/profile.h"

namespace tenon::vm::archive {

class DumperTask {
 public:
  // Reads and proves the profile, and waits for this dumper's turn. Returns
  // false after setting `error`.
  [[nodiscard]] bool Begin(std::string& error);

  const std::string& path() const { return path_; }
  const Profile& profile() const { return profile_; }

  // After the rehearsal: see Snapshot::left_out.
  uint32_t CountLeftOut() const;
  // Once the archive is written.
  void Finish() const;

 private:
  std::optional<std::string_view> Read(const std::string& path,
                                       std::string& error);
  std::optional<Profile> ReadProfile(const std::string& path,
                                     std::string& error);
  bool AssembleProfile(std::string& error);
  void NoteExpectedClasses();

  Arena arena_;
  std::string path_;
  Profile profile_;
  std::vector<uint64_t> expected_;  // Fingerprints.
  std::optional<cds::Claim> claim_;
};

}  // namespace tenon::vm::archive

#endif  // TENON_VM_ARCHIVE_DUMPER_TASK_H_
