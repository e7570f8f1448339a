// Runs the process that writes an archive. It is a new program, not a fork, and
// has nothing of the caller's but what is listed here.

#ifndef TENON_CDS_DUMPER_H_
#define TENON_CDS_DUMPER_H_

#include <string>
#include <vector>

#include "cds/claim.h"

namespace tenon::cds {

struct Dumper {
  static constexpr int kOptionsDescriptor = 3;
  static constexpr int kClaimDescriptor = 4;

  // The first word is the absolute path of the executable. Any user sees them.
  std::vector<std::string> command;
  std::vector<std::string> environment;
  std::string directory = "/";
  // Two files in memory: the standard input, and kOptionsDescriptor.
  std::string input;
  std::string options;
};

// Whether this process is the first of a container, or a subreaper. No dumper
// of its can be detached.
bool AdoptsOrphans();

// Starts a dumper that shares `claim`, in a session of its own and at a low
// priority. Neither wait() nor a SIGCHLD handler sees it. This returns at once,
// unless AdoptsOrphans: then it returns when the dumper has ended.
[[nodiscard]] bool StartDumper(const Dumper& dumper, const Claim& claim);

// Runs a dumper that shares the caller's standard error, waits for it, and
// tells whether it exited with status 0.
[[nodiscard]] bool RunDumper(const Dumper& dumper);

}  // namespace tenon::cds

#endif  // TENON_CDS_DUMPER_H_
