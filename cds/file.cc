#include "cds/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "cds/clock.h"

namespace tenon::cds {
namespace {

// Calls `transfer(bytes done)`, a read or a write, until `size` bytes are done.
template <typename Transfer>
bool TransferAll(size_t size, Transfer transfer) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = transfer(done);
    if (count > 0) {
      done += count;
    } else if (count == 0) {
      errno = ENODATA;
      return false;
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

FileIdentity FileIdentity::Of(const struct stat& status) {
  return {.device = status.st_dev,
          .inode = status.st_ino,
          .size = static_cast<uint64_t>(status.st_size),
          .modified = Nanoseconds(status.st_mtim),
          .changed = Nanoseconds(status.st_ctim)};
}

FileIdentity FileIdentity::Of(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 ? Of(status) : FileIdentity();
}

bool FileIdentity::IsSettled() const {
  // The longest ticks among file systems that keep whole seconds (FAT), and
  // among those that keep fractions (exFAT).
  const int64_t tick = changed % kSecond == 0 ? 2 * kSecond : 10 * kMillisecond;
  return FileClock() > changed + tick;
}

File::File(const std::string& path, int flags, mode_t mode)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {}

File::~File() {
  if (descriptor_ < 0) return;
  const int earlier_failure = errno;
  close(descriptor_);
  errno = earlier_failure;
}

bool File::ReadAt(uint64_t offset, void* data, size_t size) const {
  return TransferAll(size, [&](size_t done) {
    return pread(descriptor_, static_cast<char*>(data) + done, size - done,
                 static_cast<off_t>(offset + done));
  });
}

bool File::WriteAt(uint64_t offset, std::string_view bytes) const {
  return TransferAll(bytes.size(), [&](size_t done) {
    return pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                  static_cast<off_t>(offset + done));
  });
}

}  // namespace tenon::cds
