// Result sets on disk. A file named *.txtpb is in protobuf's text form, and any
// other in its binary one.

#ifndef TENON_TOOLS_BENCH_STORE_H_
#define TENON_TOOLS_BENCH_STORE_H_

#include <string>
#include <vector>

#include "tools/bench/results.h"

namespace tenon::bench {

void Save(const ResultSet& results, const std::string& path);

// Refuses, with the reason, a file that is damaged or from a later format.
ResultSet Load(const std::string& path);

// Loads files, and the *.pb of folders. The oldest commit comes first.
std::vector<ResultSet> LoadHistory(const std::vector<std::string>& paths);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_STORE_H_
