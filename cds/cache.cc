// The folder holds:
//   HASH.tsa           an archive, named after its key
//   HASH.tsa.attempts  its failed attempts (claim.cc)
//   writers            the writers' locks and totals (claim.cc)
//   notes/HASH.KIND    a fact about the file whose identity has this hash
//
// A note is a symbolic link, which one system call makes whole and one reads.
// The time of an archive's stamp is that of its last use: to touch the archive
// itself would change its identity.

#include "cds/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "cds/clock.h"

namespace tenon::cds {
namespace {

constexpr char kArchiveSuffix[] = ".tsa";
constexpr char kNotes[] = "/notes";
constexpr char kStampNote[] = ".checked";
constexpr char kFingerprintNote[] = ".fingerprint";
constexpr size_t kMaxNotes = 4096;
// Reading a smaller file costs no more than reading a note.
constexpr Bytes kWorthANote = KiB(16);

struct FolderItem {
  std::string path;
  FileIdentity identity;
};

std::vector<FolderItem> ListFiles(const std::string& folder) {
  std::vector<FolderItem> items;
  DIR* stream = opendir(folder.c_str());
  if (stream == nullptr) return items;
  while (const dirent* item = readdir(stream)) {
    std::string path = folder + '/' + item->d_name;
    struct stat status;
    if (lstat(path.c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) {
      items.push_back({std::move(path), FileIdentity::Of(status)});
    }
  }
  closedir(stream);
  return items;
}

// For how long a file that a writer may have abandoned is left alone.
std::optional<int64_t> LifetimeOf(std::string_view path) {
  if (path.ends_with(".partial")) return kHour;
  if (path.ends_with(".attempts")) return 48 * kHour;
  return std::nullopt;
}

// Null if the folder is absent or may be used.
const char* ProblemWith(const std::string& folder) {
  struct stat status;
  if (stat(folder.c_str(), &status) != 0) {
    return errno == ENOENT ? nullptr : "its folder cannot be reached";
  }
  if (!S_ISDIR(status.st_mode)) return "its folder is a file";
  if (status.st_uid != geteuid()) return "its folder is another user's";
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return "its folder is writable by other users";
  }
  return nullptr;
}

// Makes `path` and its missing parents, but not inside the folder of another
// ordinary user: under sudo, that would leave them a cache they cannot use.
bool MakeFolders(const std::string& path) {
  const size_t slash = path.rfind('/');
  if (slash != 0 && slash != std::string::npos) {
    const std::string parent = path.substr(0, slash);
    struct stat status;
    if (stat(parent.c_str(), &status) != 0) {
      if (!MakeFolders(parent)) return false;
    } else if (status.st_uid != geteuid() && status.st_uid != 0) {
      return false;
    }
  }
  return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST;
}

void TrimNotes(const std::string& folder) {
  std::vector<FolderItem> notes = ListFiles(folder + kNotes);
  std::ranges::sort(notes, std::greater(), [](const FolderItem& note) {
    return note.identity.modified;
  });
  for (size_t i = kMaxNotes; i < notes.size(); ++i) {
    unlink(notes[i].path.c_str());
  }
}

void WriteNote(const Cache& cache, const std::string& note,
               const std::string& text) {
  if (!cache.Create() || symlink(text.c_str(), note.c_str()) != 0) return;
  // Runs that copy their jars make notes and no archives, so it also falls to
  // one new note in every few hundred to keep their number down.
  if (Fingerprint::Of(note).low % 512 == 0) TrimNotes(cache.folder());
}

// The XDG specification says to ignore a relative path.
const char* AbsolutePathIn(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr && value[0] == '/' ? value : nullptr;
}

}  // namespace

Cache Cache::ForUser() {
  if (const char* caches = AbsolutePathIn("XDG_CACHE_HOME")) {
    return Cache(std::string(caches) + "/tenon");
  }
  if (const char* home = AbsolutePathIn("HOME")) {
    return Cache(std::string(home) + "/.cache/tenon");
  }
  Cache none;
  none.problem_ = "neither XDG_CACHE_HOME nor HOME is an absolute path";
  return none;
}

Cache::Cache(std::string folder) : problem_(ProblemWith(folder)) {
  if (problem_ == nullptr) folder_ = std::move(folder);
}

std::string Cache::PathFor(std::string_view key) const {
  if (!*this) return {};
  return folder_ + '/' + Fingerprint::Of(key).ToHex() + kArchiveSuffix;
}

std::string Cache::NoteFor(const FileIdentity& file,
                           std::string_view kind) const {
  return (folder_ + kNotes + '/' + Fingerprint::Of(BytesOf(file)).ToHex())
      .append(kind);
}

std::optional<Fingerprint> Cache::Recall(
    const FileIdentity& file, std::string_view kind,
    FunctionRef<std::optional<Fingerprint>()> learn) const {
  if (!*this || Bytes(file.size) < kWorthANote || !file.IsSettled()) {
    return learn();
  }
  const std::string note = NoteFor(file, kind);
  char text[64];
  const ssize_t length = readlink(note.c_str(), text, sizeof text);
  if (length > 0) {
    const auto known = Fingerprint::FromHex({text, text + length});
    if (known) return known;
  }
  const std::optional<Fingerprint> learnt = learn();
  if (learnt) WriteNote(*this, note, learnt->ToHex());
  return learnt;
}

std::optional<Fingerprint> Cache::FingerprintOf(const std::string& path) const {
  const File file(path, O_RDONLY);
  struct stat status;
  if (!file || fstat(file.descriptor(), &status) != 0 ||
      !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  const FileIdentity identity = FileIdentity::Of(status);
  return Recall(identity, kFingerprintNote,
                [&] { return Fingerprint::Of(file, identity.size); });
}

bool Cache::IsStamped(const FileIdentity& archive) const {
  if (!*this) return false;
  const std::string stamp = NoteFor(archive, kStampNote);
  struct stat status;
  if (lstat(stamp.c_str(), &status) != 0) return false;
  if (FileClock() - Nanoseconds(status.st_mtim) > kMinute) {
    utimensat(AT_FDCWD, stamp.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  }
  return true;
}

void Cache::Stamp(const FileIdentity& archive) const {
  if (*this) WriteNote(*this, NoteFor(archive, kStampNote), "intact");
}

bool Cache::Create() const {
  if (!*this) return false;
  const std::string notes = folder_ + kNotes;
  return (access(notes.c_str(), F_OK) == 0 || MakeFolders(notes)) &&
         ProblemWith(folder_) == nullptr;
}

std::vector<Cache::Entry> Cache::Entries() const {
  std::vector<Entry> entries;
  for (FolderItem& file : ListFiles(folder_)) {
    if (!file.path.ends_with(kArchiveSuffix)) continue;
    struct stat stamp;
    const bool stamped =
        lstat(NoteFor(file.identity, kStampNote).c_str(), &stamp) == 0;
    entries.push_back(
        {std::move(file.path), Bytes(file.identity.size),
         stamped ? Nanoseconds(stamp.st_mtim) : file.identity.modified});
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  return entries;
}

void Cache::Trim() const {
  if (!*this) return;
  Bytes total;
  for (const Entry& entry : Entries()) {
    total += entry.size;
    if (total <= size_limit_) continue;
    unlink(NoteFor(FileIdentity::Of(entry.path), kStampNote).c_str());
    unlink(entry.path.c_str());
  }
  for (const FolderItem& file : ListFiles(folder_)) {
    const std::optional<int64_t> lifetime = LifetimeOf(file.path);
    if (lifetime && FileClock() - file.identity.modified > *lifetime) {
      unlink(file.path.c_str());
    }
  }
  TrimNotes(folder_);
}

// The writers' locks stay: a new file would hide those that are held.
bool Cache::Clear() const {
  if (!*this) return true;
  bool cleared = true;
  const auto remove = [&](const std::string& path) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) cleared = false;
  };
  for (const FolderItem& file : ListFiles(folder_)) {
    if (file.path.ends_with(kArchiveSuffix) || LifetimeOf(file.path)) {
      remove(file.path);
    }
  }
  for (const FolderItem& note : ListFiles(folder_ + kNotes)) remove(note.path);
  return cleared;
}

}  // namespace tenon::cds
