// Runs one command and measures it.

#ifndef TENON_TOOLS_BENCH_PROCESS_H_
#define TENON_TOOLS_BENCH_PROCESS_H_

#include <string>
#include <vector>

namespace tenon::bench {

using Words = std::vector<std::string>;

struct Outcome {
  std::string output;
  std::string errors;
  double microseconds = 0;
  double peak_kibibytes = 0;
  // That of the processes that it left behind, such as an archive's writer.
  double orphans_cpu_microseconds = 0;
};

// Returns once the orphans too have ended, so that they cannot disturb the next
// measurement. A command that fails ends this program.
Outcome Execute(Words command);

[[noreturn]] void Fail(const std::string& message);
std::string Join(const Words& words);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_PROCESS_H_
