// A command with all the processes that descend from it, even those that detach
// themselves, as daemons do.

#ifndef TENON_TOOLS_BENCH_FAMILY_H_
#define TENON_TOOLS_BENCH_FAMILY_H_

#include <sys/types.h>

#include <optional>
#include <string>

#include "tools/bench/process.h"

namespace tenon::bench {

// What some processes hold, and have used so far.
struct Usage {
  double resident_bytes = 0;
  double cpu_seconds = 0;
};

// It runs beside this program, and is killed if this program ends. Since
// Execute waits for every child, it must not be called while there is one.
class Family {
 public:
  // The family's output and errors go to LOGS.out and LOGS.err.
  Family(const Command& command, std::string logs);
  Family(const Family&) = delete;
  ~Family();  // Kills what is left.

  // The process that runs the command.
  pid_t head() const;
  // Empty while the head runs.
  std::optional<Outcome> OutcomeOfHead() const;
  // The last lines of the logs.
  std::string LastWords() const;
  bool HasEnded();

  Usage UsageOfAll() const;
  // Leaves out those that have detached themselves, as an archive's writer has.
  Usage UsageUnderHead() const;

 private:
  struct News;

  [[noreturn]] void Keep(const Command& command, pid_t owner);

  const std::string logs_;
  News* const news_;
  // The head's parent, which adopts the orphans, and ends after the last.
  pid_t keeper_ = 0;
};

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_FAMILY_H_
