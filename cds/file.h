// Open files, and telling whether a file has changed.

#ifndef TENON_CDS_FILE_H_
#define TENON_CDS_FILE_H_

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace tenon::cds {

// Changes whenever the file does: a program can restore the modification time,
// but only the kernel sets the change time. The default value means "no file".
struct FileIdentity {
  static FileIdentity Of(const struct stat& status);
  static FileIdentity Of(const std::string& path);

  // File times advance in ticks, so a second change within the tick of the
  // first leaves the identity as it was. Once that tick has passed the file is
  // settled, and what is read from then on may be remembered by its identity.
  bool IsSettled() const;

  bool operator==(const FileIdentity&) const = default;

  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t modified = 0;  // In nanoseconds since 1970, as is `changed`.
  int64_t changed = 0;
};

// An owned descriptor. Failures leave their reason in errno.
class File {
 public:
  File() = default;
  // The descriptor is closed on exec, and opening a pipe does not block.
  File(const std::string& path, int flags, mode_t mode = 0600);
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  // These transfer all of the bytes, or fail.
  [[nodiscard]] bool ReadAt(uint64_t offset, void* data, size_t size) const;
  [[nodiscard]] bool WriteAt(uint64_t offset, std::string_view bytes) const;

 private:
  int descriptor_ = -1;
};

template <typename T>
std::string_view BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace tenon::cds

#endif  // TENON_CDS_FILE_H_
