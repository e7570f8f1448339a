// Runs the process that writes an archive, on behalf of one that is ending.

#ifndef TENON_CDS_DUMPER_H_
#define TENON_CDS_DUMPER_H_

#include <string>
#include <vector>

#include "base/function_ref.h"
#include "cds/cache.h"
#include "cds/file.h"

namespace tenon::cds {

// Returns the dumper's standard input. It runs in a forked copy of the caller
// that has one thread and none of the caller's descriptors, so it may allocate
// and change the environment, but must take no lock that another thread could
// have held. An empty result calls the dump off, and counts as a failure.
using Prepare = FunctionRef<std::string()>;

// The dumper's arguments; the first is the path of its executable. It exits
// with status 0 if it wrote the archive.
using Command = std::vector<std::string>;

// Starts a dumper for `entry`, a path in `cache`, and returns at once: null, or
// the reason why none was started. `seen` is what the caller found at `entry`
// when it began; if something else is there now, another run did the work.
//
// The dumper has its own session, a low priority and no descriptor of the
// caller's, and is not the caller's child. The cache is trimmed after it.
const char* StartDetachedDumper(const Cache& cache, const std::string& entry,
                                const FileIdentity& seen, Prepare prepare,
                                const Command& command);

// Runs a dumper that shares the caller's standard error, and waits for it.
[[nodiscard]] bool RunDumper(Prepare prepare, const Command& command);

}  // namespace tenon::cds

#endif  // TENON_CDS_DUMPER_H_
