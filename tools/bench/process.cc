#include "tools/bench/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <utility>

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

}  // namespace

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

namespace {

// Runs in the child.
[[noreturn]] void GiveUp(const Command& command) {
  std::fprintf(stderr, "cannot run %s: %s\n", command.words[0].c_str(),
               std::strerror(errno));
  _exit(127);
}

// Runs in the child. The clock starts here, so that forking is not timed.
[[noreturn]] void BecomeTimed(const Command& command, const Capture& output,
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
  GiveUp(command);
}

// Runs in the child.
[[noreturn]] void BecomePartner(const Command& command, int channel,
                                const Capture& errors) {
  // If it is frozen, nothing else would end it once this program has gone.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(channel, STDIN_FILENO);
  dup2(channel, STDOUT_FILENO);
  dup2(errors.descriptor(), STDERR_FILENO);
  Become(command);
}

}  // namespace

void Become(const Command& command) {
  const std::vector<char*> words = NullTerminated(command.words);
  if (chdir(command.folder.c_str()) == 0) {
    execvpe(words[0], words.data(),
            command.environment.empty()
                ? environ
                : NullTerminated(command.environment).data());
  }
  GiveUp(command);
}

std::string Tail(const std::string& text) {
  constexpr size_t kLength = 2000;
  return text.size() <= kLength ? text
                                : "..." + text.substr(text.size() - kLength);
}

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
  if (child == 0) BecomeTimed(command, output, errors, start);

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

Child::Child(const Command& command) : errors_(std::make_unique<Capture>()) {
  // Unlike a pipe, a socket has a time limit, and spares its writer SIGPIPE.
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    Fail(std::string("cannot make a socket: ") + std::strerror(errno));
  }
  const timeval limit = {kTimeLimitSeconds, 0};
  setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  id_ = fork();
  if (id_ < 0) Fail(std::string("cannot fork: ") + std::strerror(errno));
  if (id_ == 0) BecomePartner(command, ends[1], *errors_);
  close(ends[1]);
  channel_ = fdopen(ends[0], "r");
}

Child::~Child() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  std::fclose(channel_);
}

void Child::Send(const std::string& line) {
  send(fileno(channel_), (line + '\n').data(), line.size() + 1, MSG_NOSIGNAL);
}

std::optional<std::string> Child::Receive() {
  std::string line;
  for (int letter; (letter = std::getc(channel_)) != '\n';) {
    if (letter != EOF) {
      line += static_cast<char>(letter);
    } else if (std::ferror(channel_) && errno == EINTR) {
      std::clearerr(channel_);  // This program was suspended.
    } else {
      if (std::ferror(channel_) && errno == EAGAIN) kill(id_, SIGALRM);
      return std::nullopt;
    }
  }
  return line;
}

void Child::Freeze() { kill(id_, SIGSTOP); }

void Child::Thaw() { kill(id_, SIGCONT); }

Outcome Child::Finish() {
  Thaw();
  shutdown(fileno(channel_), SHUT_WR);
  Outcome outcome;
  while (const auto line = Receive()) outcome.output += *line + '\n';
  waitpid(std::exchange(id_, 0), &outcome.wait_status, 0);
  outcome.errors = errors_->Read();
  return outcome;
}

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace tenon::bench
