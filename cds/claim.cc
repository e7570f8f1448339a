// All the locks are on single bytes of one file, `writers`. They belong to the
// open file, not to a process, and the kernel drops them with its last
// descriptor, so none is ever stale. A writer holds three:
//   a ticket, of kMaxPending, which bounds the queue;
//   the byte that its entry's name hashes to;
//   once it runs, a turn, of kMaxRunning.
// To wait for every writer is to lock the whole file. The file's content is the
// WriterTotals, under flock, which is independent of those locks.

#include "cds/claim.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include "cds/clock.h"
#include "cds/fingerprint.h"

namespace tenon::cds {
namespace {

constexpr char kWriters[] = "/writers";
constexpr char kAttempts[] = ".attempts";
constexpr off_t kFirstTurn = Claim::kMaxPending;
constexpr off_t kFirstEntry = kFirstTurn + Claim::kMaxRunning;

bool SetLock(const File& file, int command, struct flock range) {
  while (fcntl(file.descriptor(), command, &range) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

bool LockByte(const File& file, int command, off_t byte) {
  return SetLock(file, command,
                 {.l_type = F_WRLCK, .l_start = byte, .l_len = 1});
}

off_t ByteFor(std::string_view entry) {
  const std::string_view name = entry.substr(entry.rfind('/') + 1);
  return kFirstEntry + static_cast<off_t>(Fingerprint::Of(name).low >> 2);
}

// The number of failed attempts is the size of an otherwise empty file, which a
// full disk has room for. The pause doubles from a minute to about a day.
bool IsBackingOff(const FileIdentity& attempts) {
  if (attempts.size < Claim::kAttemptsBeforeBackOff) return false;
  const uint64_t doublings =
      std::min<uint64_t>(attempts.size - Claim::kAttemptsBeforeBackOff, 10);
  return FileClock() - attempts.modified < (kMinute << doublings);
}

// Stores `update(totals)` and returns the totals as they were.
template <typename Update>
WriterTotals ExchangeTotals(const File& file, Update update) {
  flock(file.descriptor(), LOCK_EX);
  WriterTotals totals;
  if (!file.ReadAt(0, &totals, sizeof totals)) totals = {};
  // They are only statistics, which a full disk may lose.
  static_cast<void>(file.WriteAt(0, BytesOf(update(totals))));
  flock(file.descriptor(), LOCK_UN);
  return totals;
}

int64_t CpuMicroseconds() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 +
         usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

}  // namespace

const char* Claim::Take(const Cache& cache, const std::string& entry,
                        const FileIdentity& seen) {
  static constexpr char kUnwritable[] = "the cache cannot be written";
  if (!cache) return "there is no cache";
  if (!cache.Create()) return kUnwritable;
  File locks(cache.folder() + kWriters, O_RDWR | O_CREAT);
  if (!locks) return kUnwritable;
  if (!LockByte(locks, F_OFD_SETLK, ByteFor(entry))) {
    return errno == EAGAIN ? "another process is writing it"
                           : "the cache's file system has no locks";
  }
  const FileIdentity present = FileIdentity::Of(entry);
  if (present != seen && present != FileIdentity()) {
    return "another process has written it";
  }
  attempts_path_ = entry + kAttempts;
  const FileIdentity attempts = FileIdentity::Of(attempts_path_);
  if (IsBackingOff(attempts)) return "recent attempts to write it failed";
  for (int ticket = 0; !LockByte(locks, F_OFD_SETLK, ticket);) {
    if (++ticket == kMaxPending) return "too many archives are being written";
  }
  const File counter(attempts_path_, O_WRONLY | O_CREAT);
  if (!counter || ftruncate(counter.descriptor(),
                            static_cast<off_t>(attempts.size + 1)) != 0) {
    return kUnwritable;
  }
  ExchangeTotals(locks, [](WriterTotals totals) {
    ++totals.failed;
    return totals;
  });
  locks_ = std::move(locks);
  return nullptr;
}

Claim Claim::Adopt(int descriptor, const std::string& entry) {
  Claim claim;
  claim.locks_ = File(descriptor);
  claim.attempts_path_ = entry + kAttempts;
  return claim;
}

void Claim::AwaitTurn() const {
  for (int turn = 0; turn < kMaxRunning; ++turn) {
    if (LockByte(locks_, F_OFD_SETLK, kFirstTurn + turn)) return;
  }
  LockByte(locks_, F_OFD_SETLKW, kFirstTurn + getpid() % kMaxRunning);
}

void Claim::Finish() const {
  unlink(attempts_path_.c_str());
  ExchangeTotals(locks_, [](WriterTotals totals) {
    ++totals.written;
    --totals.failed;
    totals.cpu_microseconds += CpuMicroseconds();
    return totals;
  });
}

WriterTotals AwaitWriters(const Cache& cache) {
  if (!cache) return {};
  const File locks(cache.folder() + kWriters, O_RDWR);
  if (!locks) return {};
  SetLock(locks, F_OFD_SETLKW, {.l_type = F_RDLCK});
  return ExchangeTotals(locks, [](WriterTotals) { return WriterTotals(); });
}

}  // namespace tenon::cds
