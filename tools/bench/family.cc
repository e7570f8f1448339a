#include "tools/bench/family.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <new>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "tools/bench/files.h"

namespace tenon::bench {

// In memory that the keeper shares with this program.
struct Family::News {
  std::atomic<pid_t> head = 0;
  std::atomic<int> wait_status = -1;
};

namespace {

void* SharedMemory(size_t bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) Fail(absl::StrCat("no memory: ", strerror(errno)));
  return memory;
}

// Any process may end while it is looked at, which makes its files empty.
std::vector<pid_t> ChildrenOf(pid_t process) {
  std::vector<pid_t> children;
  const std::string threads = absl::StrCat("/proc/", process, "/task/");
  for (const std::string& thread : NamesIn(threads)) {
    std::ifstream list(threads + thread + "/children");
    for (pid_t child; list >> child;) children.push_back(child);
  }
  return children;
}

void AddUsage(pid_t process, Usage& usage) {
  // The fields are 14, 15 and 24 of proc_pid_stat(5).
  static const RE2 kFields(
      R"(.*\)(?: \S+){11} (\d+) (\d+)(?: \S+){8} (\d+) .*)", RE2::Latin1);
  std::string line;
  std::getline(std::ifstream(absl::StrCat("/proc/", process, "/stat")), line);
  double user = 0, system = 0, pages = 0;
  if (!RE2::FullMatch(line, kFields, &user, &system, &pages)) return;
  usage.cpu_seconds +=
      (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
  usage.resident_bytes += pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const pid_t child : ChildrenOf(process)) AddUsage(child, usage);
}

void Redirect(int stream, const std::string& path, int flags) {
  dup2(open(path.c_str(), flags | O_CLOEXEC, 0600), stream);
}

}  // namespace

Family::Family(const Command& command, std::string logs)
    : logs_(std::move(logs)), news_(new (SharedMemory(sizeof(News))) News) {
  WriteFile(logs_ + ".out", "");
  WriteFile(logs_ + ".err", "");
  const pid_t owner = getpid();
  keeper_ = fork();
  if (keeper_ < 0) Fail(absl::StrCat("cannot fork: ", strerror(errno)));
  if (keeper_ == 0) Keep(command, owner);
  while (head() == 0) {
    if (HasEnded() && head() == 0) Fail("cannot start " + command.words[0]);
    usleep(100);
  }
}

Family::~Family() {
  if (keeper_ != 0) {
    kill(keeper_, SIGTERM);
    waitpid(keeper_, nullptr, 0);
  }
  munmap(news_, sizeof(News));
}

void Family::Keep(const Command& command, pid_t owner) {
  sigset_t awaited, usual;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
    sigaddset(&awaited, signal);
  }
  sigprocmask(SIG_BLOCK, &awaited, &usual);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const pid_t head = getppid() == owner ? fork() : -1;
  if (head < 0) _exit(1);
  if (head == 0) {
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    Redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    Redirect(STDOUT_FILENO, logs_ + ".out", O_WRONLY | O_APPEND);
    Redirect(STDERR_FILENO, logs_ + ".err", O_WRONLY | O_APPEND);
    Become(command);
  }
  news_->head = head;
  // Only children are killed, whose ids cannot have passed to a stranger. Their
  // own children then become the keeper's.
  for (bool is_killing = false;;) {
    const int signal = sigwaitinfo(&awaited, nullptr);
    is_killing |= signal > 0 && signal != SIGCHLD;
    int status = 0;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) != 0;) {
      if (ended < 0) _exit(0);
      if (ended == head) news_->wait_status = status;
    }
    if (!is_killing) continue;
    for (const pid_t child : ChildrenOf(getpid())) kill(child, SIGKILL);
  }
}

pid_t Family::head() const { return news_->head; }

std::optional<Outcome> Family::OutcomeOfHead() const {
  if (news_->wait_status < 0) return std::nullopt;
  return Outcome{news_->wait_status, ReadFile(logs_ + ".out"),
                 ReadFile(logs_ + ".err")};
}

std::string Family::LastWords() const {
  return Tail(ReadFile(logs_ + ".out")) + Tail(ReadFile(logs_ + ".err"));
}

bool Family::HasEnded() {
  if (keeper_ != 0 && waitpid(keeper_, nullptr, WNOHANG) != 0) keeper_ = 0;
  return keeper_ == 0;
}

Usage Family::UsageOfAll() const {
  Usage usage;
  for (const pid_t child : ChildrenOf(keeper_)) AddUsage(child, usage);
  return usage;
}

Usage Family::UsageUnderHead() const {
  Usage usage;
  AddUsage(head(), usage);
  return usage;
}

}  // namespace tenon::bench
