// How the processes that write to one cache keep out of each other's way.

#ifndef TENON_CDS_CLAIM_H_
#define TENON_CDS_CLAIM_H_

#include <cstdint>
#include <string>

#include "cds/cache.h"
#include "cds/file.h"

namespace tenon::cds {

struct WriterTotals {
  int64_t written = 0;
  int64_t failed = 0;
  int64_t cpu_microseconds = 0;
};

// The sole right to write one entry of a cache. It lasts until every copy of
// descriptor() is closed, so it passes to children and ends with a kill.
class Claim {
 public:
  static constexpr int kMaxPending = 16;
  static constexpr int kMaxRunning = 2;
  static constexpr int kAttemptsBeforeBackOff = 3;

  // Returns null, or the reason for refusing. `seen` is what the caller means
  // to replace. The attempt counts as failed until Finish.
  const char* Take(const Cache& cache, const std::string& entry,
                   const FileIdentity& seen);

  // For the process that has inherited the descriptor.
  static Claim Adopt(int descriptor, const std::string& entry);

  int descriptor() const { return locks_.descriptor(); }
  // Blocks while too many other writers are running.
  void AwaitTurn() const;
  // The entry is written. This process's CPU time is added to the totals.
  void Finish() const;

 private:
  File locks_;
  std::string attempts_path_;
};

// Blocks until no entry is claimed. Returns the totals of the writers that
// have finished since the last call.
WriterTotals AwaitWriters(const Cache& cache);

}  // namespace tenon::cds

#endif  // TENON_CDS_CLAIM_H_
