// Runs one command and measures it, or converses with it.

#ifndef TENON_TOOLS_BENCH_PROCESS_H_
#define TENON_TOOLS_BENCH_PROCESS_H_

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tenon::bench {

using Words = std::vector<std::string>;

struct Command {
  Words words;
  std::string folder = ".";
  // The whole environment; if empty, this program's.
  Words environment = {};
  // If not, it has this program's input and output.
  bool is_captured = true;
  // Whether a huge page stands in for 512 faults depends on the machine.
  bool allows_huge_pages = true;
};

struct Outcome {
  // How it ended and what it printed last; empty if it succeeded.
  std::string Failure() const;

  int wait_status = 0;
  std::string output;
  std::string errors;
  double seconds = 0;
  double peak_bytes = 0;
  double page_faults = 0;
  // That of the processes that it left behind, such as an archive's writer.
  double orphans_cpu_seconds = 0;
};

// Returns once the orphans too have ended, so that they cannot disturb the next
// measurement. A command is stopped after ten minutes.
Outcome Execute(const Command& command);

// Replaces this process, which must be a new child.
[[noreturn]] void Become(const Command& command);

// As much of the end of a log as a message can take.
std::string Tail(const std::string& text);

class Capture;

// A command that runs beside this program, and exchanges lines with it. Since
// Execute waits for every child, it must not be called while there is one.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  ~Child();  // Kills it, unless it has finished.

  pid_t id() const { return id_; }
  // If it has ended, the next Receive says so.
  void Send(const std::string& line);
  // Empty if it has ended, or was stopped after ten minutes of silence.
  std::optional<std::string> Receive();
  // Stops and restarts all of its threads.
  void Freeze();
  void Thaw();
  // Ends its input, and waits for it. This must be the last call.
  Outcome Finish();

 private:
  const std::unique_ptr<Capture> errors_;
  std::FILE* channel_;
  pid_t id_;
};

Words operator+(Words first, const Words& second);

}  // namespace tenon::bench

#endif  // TENON_TOOLS_BENCH_PROCESS_H_
