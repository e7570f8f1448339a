// An input is a collector's log, which is read and then drawn.

#include <string>
#include <utility>
#include <vector>

#include "base/check.h"
#include "tools/bench/files.h"
#include "tools/bench/gc_log.h"
#include "tools/bench/report.h"
#include "tools/fuzz/fuzz.h"

namespace tenon::fuzz {

std::vector<std::string> Seeds() {
  const std::string folder = "tools/bench/testdata/";
  std::vector<std::string> seeds;
  for (const std::string& name : bench::NamesIn(folder)) {
    if (name.ends_with(".log")) seeds.push_back(ContentsOf(folder + name));
  }
  return seeds;
}

bool Try(std::string_view input) {
  std::vector<bench::NamedGcLog> logs;
  for (bench::GcLog& log : bench::ParseGcLogs(input)) {
    logs.push_back({"log", std::move(log)});
  }
  const std::string page = bench::GcReport(logs);
  for (const char* no_number : {"nan", "inf"}) {
    TENON_CHECK(page.find(std::string("=\"") + no_number) == std::string::npos);
  }
  return !logs.empty();
}

}  // namespace tenon::fuzz
