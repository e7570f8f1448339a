#include "tools/bench/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "tools/bench/files.h"

namespace tenon::bench {
namespace {

constexpr unsigned kTimeLimitSeconds = 600;

double Now() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) +
         static_cast<double>(time.tv_nsec) / 1e9;
}

double Seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) +
         static_cast<double>(time.tv_usec) / 1e6;
}

std::vector<char*> NullTerminated(const Words& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](const std::string& word) {
    return const_cast<char*>(word.c_str());
  });
  return pointers;
}

// A file with no name, which unlike a pipe needs no reader while it is written.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("capture", MFD_CLOEXEC)) {
    if (descriptor_ < 0) Fail(std::string("no memory: ") + strerror(errno));
  }
  Capture(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::string Read() const {
    std::string text(lseek(descriptor_, 0, SEEK_END), '\0');
    text.resize(
        std::max<ssize_t>(0, pread(descriptor_, text.data(), text.size(), 0)));
    return text;
  }

 private:
  const int descriptor_;
};

// Runs in the child. The clock starts here, so that forking is not timed.
[[noreturn]] void Become(const Command& command, const Capture& output,
                         const Capture& errors, const Capture& start) {
  if (command.is_captured) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output.descriptor(), STDOUT_FILENO);
    dup2(errors.descriptor(), STDERR_FILENO);
  }
  if (!command.allows_huge_pages) prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  alarm(kTimeLimitSeconds);
  const std::vector<char*> words = NullTerminated(command.words);
  const std::vector<char*> variables = NullTerminated(command.environment);
  const double now = Now();
  if (write(start.descriptor(), &now, sizeof now) == sizeof now &&
      chdir(command.folder.c_str()) == 0) {
    execvpe(words[0], words.data(),
            command.environment.empty() ? environ : variables.data());
  }
  std::fprintf(stderr, "cannot run %s: %s\n", words[0], std::strerror(errno));
  _exit(127);
}

std::string Tail(const std::string& text) {
  constexpr size_t kLength = 2000;
  return text.size() <= kLength ? text
                                : "..." + text.substr(text.size() - kLength);
}

}  // namespace

std::string Outcome::Failure() const {
  if (wait_status == 0) return "";
  const std::string end =
      WIFEXITED(wait_status)
          ? "exit status " + std::to_string(WEXITSTATUS(wait_status))
      : WTERMSIG(wait_status) == SIGALRM ? "it took over ten minutes"
                                         : strsignal(WTERMSIG(wait_status));
  return end + '\n' + Tail(output) + Tail(errors);
}

Outcome Execute(const Command& command) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // Orphans become ours to wait for.
  const Capture output, errors, start;
  // After posix_spawn, which lends the child this process's memory, its peak
  // would never be reported as less than ours.
  const pid_t child = fork();
  if (child < 0) Fail(std::string("cannot fork: ") + std::strerror(errno));
  if (child == 0) Become(command, output, errors, start);

  Outcome outcome;
  rusage usage = {};
  wait4(child, &outcome.wait_status, 0, &usage);
  const double ended = Now();
  double started = ended;
  start.Read().copy(reinterpret_cast<char*>(&started), sizeof started);
  outcome.seconds = ended - started;
  outcome.peak_bytes = static_cast<double>(usage.ru_maxrss) * 1024;
  outcome.page_faults = static_cast<double>(usage.ru_minflt + usage.ru_majflt);
  while (wait4(-1, nullptr, 0, &usage) > 0) {
    outcome.orphans_cpu_seconds +=
        Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
  }
  outcome.output = output.Read();
  outcome.errors = errors.Read();
  return outcome;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace tenon::bench
