// Runs a program twice at once, in two heaps: one under each collector.

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <span>
#include <string>
#include <thread>

#include "base/flag_table.h"
#include "collectors/options.h"
#include "examples/toy/compiler.h"
#include "examples/toy/machine.h"
#include "examples/toy/memory.h"

namespace toy {
namespace {

int Complain(const std::string& about, const std::string& problem) {
  std::fprintf(stderr, "%s: %s\n", about.c_str(), problem.c_str());
  return 1;
}

template <typename Parts>
int RunIn(const char* name, const Program& program,
          const collectors::Options& options) {
  std::string error;
  if (const auto memory = Memory<Parts>::Create(options, error)) {
    error = Run(program, *memory, [name](int64_t n) {
      std::printf("%s: %" PRId64 "\n", name, n);
    });
    std::printf("%s: done, after %" PRIu64 " collections\n", name,
                memory->usage().collections);
  }
  return error.empty() ? 0 : Complain(name, error);
}

int Main(std::span<char*> arguments) {
  if (arguments.empty()) return Complain("usage", "toy [-XX:FLAG...] FILE");
  collectors::Options options;
  options.max_heap_size = tenon::MiB(64);
  tenon::FlagTable flags;
  options.AddFlags(flags);
  for (const std::string_view flag : arguments.first(arguments.size() - 1)) {
    if (!flag.starts_with("-XX:")) {
      return Complain(std::string(flag), "is not an -XX: flag");
    }
    if (const auto problem = flags.Set(flag.substr(4))) {
      return Complain("toy", *problem);
    }
  }

  std::ifstream file(arguments.back());
  std::string source;
  for (std::string line; std::getline(file, line);) source += line + "\n";
  if (!file.eof()) return Complain(arguments.back(), "cannot be read");
  const Program program = Compile(source);
  if (!program.error.empty()) return Complain(arguments.back(), program.error);

  int second = 0;
  std::thread thread(
      [&] { second = RunIn<Concurrent>("concurrent", program, options); });
  const int first = RunIn<Generational>("generational", program, options);
  thread.join();
  return first | second;
}

}  // namespace
}  // namespace toy

int main(int argc, char** argv) { return toy::Main({argv + 1, argv + argc}); }
