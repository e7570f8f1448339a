#ifndef TENON_CDS_CACHE_H_
#define TENON_CDS_CACHE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"
#include "base/units.h"
#include "cds/file.h"
#include "cds/fingerprint.h"

namespace tenon::cds {

// One user's folder of archives, and of what has been learnt about files. It
// is made when first written to. Where that fails it merely remembers nothing.
class Cache {
 public:
  struct Entry {
    std::string path;
    Bytes size;
    int64_t last_use = 0;  // In nanoseconds since 1970, to the minute.
  };

  // $XDG_CACHE_HOME/tenon, else $HOME/.cache/tenon. Costs one system call, and
  // one more to learn the user.
  static Cache ForUser();

  // No cache.
  Cache() = default;
  // No cache either if `folder` is another user's, or others may write to it.
  explicit Cache(std::string folder);

  explicit operator bool() const { return !folder_.empty(); }
  const std::string& folder() const { return folder_; }
  // Why there is no cache.
  const char* problem() const { return problem_; }
  void set_size_limit(Bytes limit) { size_limit_ = limit; }

  // Where the archive for `key`, any bytes, is or would be. Empty if there is
  // no cache.
  std::string PathFor(std::string_view key) const;

  // What `learn` says of the file. It is asked only if the file is small or its
  // identity is new. `kind` names the question, as a suffix: ".program".
  std::optional<Fingerprint> Recall(
      const FileIdentity& file, std::string_view kind,
      FunctionRef<std::optional<Fingerprint>()> learn) const;
  // That of the file's content, recalled. Empty for what is not a readable,
  // regular file.
  std::optional<Fingerprint> FingerprintOf(const std::string& path) const;

  // Whether the archive's checksum was found right. Asking counts as a use.
  bool IsStamped(const FileIdentity& archive) const;
  void Stamp(const FileIdentity& archive) const;

  // Makes the folder if it is absent.
  [[nodiscard]] bool Create() const;
  // The most recently used comes first.
  std::vector<Entry> Entries() const;
  // Evicts the least recently used archives until the rest fit the limit, and
  // removes what killed writers and vanished files left behind.
  void Trim() const;
  // Removes every archive and all that was learnt.
  [[nodiscard]] bool Clear() const;

 private:
  std::string NoteFor(const FileIdentity& file, std::string_view kind) const;

  std::string folder_;
  const char* problem_ = "it is turned off";
  Bytes size_limit_ = GiB(1);
};

}  // namespace tenon::cds

#endif  // TENON_CDS_CACHE_H_
