#include "vm/management/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace tenon::vm::management {
namespace {

constexpr std::string_view kFolderPrefix = "hsperfdata_";
// Opening a pipe by that name must not hang.
constexpr int kCarefully = O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

using Folder = std::unique_ptr<DIR, int (*)(DIR*)>;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

enum class Owner : uint8_t { kThisUser, kAnybody };

Folder OpenSafeFolder(const std::string& path, Owner owner) {
  const int descriptor =
      open(path.c_str(), O_RDONLY | O_DIRECTORY | kCarefully);
  struct stat status;
  const bool is_safe = descriptor >= 0 && fstat(descriptor, &status) == 0 &&
                       (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
                       (owner == Owner::kAnybody || status.st_uid == geteuid());
  Folder folder(is_safe ? fdopendir(descriptor) : nullptr, closedir);
  if (!folder && descriptor >= 0) close(descriptor);
  return folder;
}

void RemoveStaleFiles(DIR* folder) {
  while (const dirent* entry = readdir(folder)) {
    pid_t process = 0;
    if (!absl::SimpleAtoi(entry->d_name, &process) || process <= 0) continue;
    // Older VMs take no lock.
    if (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH)) {
      continue;
    }
    const int file =
        openat(dirfd(folder), entry->d_name, O_RDONLY | kCarefully);
    if (file < 0) continue;
    if (flock(file, LOCK_EX | LOCK_NB) == 0) {
      unlinkat(dirfd(folder), entry->d_name, 0);
    }
    close(file);
  }
}

std::span<char> Map(int file, size_t size, int protection) {
  void* start = mmap(nullptr, size, protection, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) return {};
  return {static_cast<char*>(start), size};
}

// The number that the process has in its own container, or 0.
int32_t InnerNumberOf(int32_t process) {
  const File status(
      std::fopen(absl::StrCat("/proc/", process, "/status").c_str(), "re"),
      std::fclose);
  char buffer[512];
  while (status && std::fgets(buffer, sizeof(buffer), status.get())) {
    const std::string_view line = buffer;
    if (int32_t inner = 0;
        line.starts_with("NSpid:") &&
        absl::SimpleAtoi(line.substr(line.rfind('\t') + 1), &inner)) {
      return inner;
    }
  }
  return 0;
}

// Of several users' files with that number, the newest.
std::span<char> MapFrom(const std::string& tools_folder, int32_t process) {
  const Folder all(opendir(tools_folder.c_str()), closedir);
  int best = -1;
  struct stat newest = {};
  while (const dirent* entry = all ? readdir(all.get()) : nullptr) {
    if (!std::string_view(entry->d_name).starts_with(kFolderPrefix)) continue;
    const Folder folder =
        OpenSafeFolder(absl::StrCat(tools_folder, "/", entry->d_name),
                       geteuid() == 0 ? Owner::kAnybody : Owner::kThisUser);
    int file = folder
                   ? openat(dirfd(folder.get()), absl::StrCat(process).c_str(),
                            O_RDONLY | kCarefully)
                   : -1;
    if (struct stat status; file >= 0 && fstat(file, &status) == 0 &&
                            S_ISREG(status.st_mode) && status.st_nlink == 1 &&
                            status.st_size <= INT32_MAX &&
                            status.st_ctime >= newest.st_ctime) {
      std::swap(file, best);
      newest = status;
    }
    if (file >= 0) close(file);
  }
  if (best < 0) return {};
  const std::span<char> mapping = Map(best, newest.st_size, PROT_READ);
  close(best);
  return mapping;
}

}  // namespace

// A user of a container often has no name, and the tools look in every folder.
std::string CounterFolder() {
  passwd user;
  passwd* found = nullptr;
  std::string room(16384, '\0');
  getpwuid_r(geteuid(), &user, room.data(), room.size(), &found);
  return absl::StrCat(
      kToolsFolder, "/", kFolderPrefix,
      found != nullptr ? found->pw_name : absl::StrCat(geteuid()));
}

std::span<char> CreateCounterFile(const std::string& path,
                                  std::string_view content) {
  mkdir(path.c_str(), 0755);
  const Folder folder = OpenSafeFolder(path, Owner::kThisUser);
  if (!folder) return {};
  RemoveStaleFiles(folder.get());
  const std::string name = absl::StrCat(getpid());
  const int file = openat(dirfd(folder.get()), name.c_str(),
                          O_RDWR | O_CREAT | O_EXCL | kCarefully, 0600);
  if (file < 0) return {};
  // Once every page has been written, a full disk cannot make a store fault.
  std::span<char> mapping;
  if ((flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) &&
      write(file, content.data(), content.size()) == std::ssize(content)) {
    mapping = Map(file, content.size(), PROT_READ | PROT_WRITE);
  }
  if (mapping.empty()) unlinkat(dirfd(folder.get()), name.c_str(), 0);
  close(file);
  return mapping;
}

std::span<char> MapCounterFile(int32_t process) {
  if (const int32_t inner = InnerNumberOf(process); inner != 0) {
    const std::span<char> mapping =
        MapFrom(absl::StrCat("/proc/", process, "/root", kToolsFolder), inner);
    if (!mapping.empty()) return mapping;
  }
  return MapFrom(kToolsFolder, process);
}

}  // namespace tenon::vm::management
