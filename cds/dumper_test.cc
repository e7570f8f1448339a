#include "cds/dumper.h"

#include <sys/wait.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "cds/claim.h"
#include "cds/test_folder.h"

namespace tenon::cds {
namespace {

constexpr auto kInput = [] { return std::string("input"); };

// The dumpers are shell scripts, with the entry as $0 and the folder as $1.
class DumperTest : public TestFolder {
 protected:
  DumperTest() { mkfifo(Path("gate").c_str(), 0600); }

  const char* Start(const std::string& script, Prepare prepare = kInput) {
    return StartDetachedDumper(cache_, entry_, {}, prepare,
                               {"/bin/sh", "-c", script, entry_, folder_});
  }

  // Lets one script past `cat "$1/gate"`, once it is there.
  void OpenGate() { close(open(Path("gate").c_str(), O_WRONLY)); }

  std::string entry_ = cache_.PathFor("key");
};

TEST_F(DumperTest, PreparesInACopyOfAProcessWithBusyThreads) {
  std::atomic<bool> done = false;
  std::thread allocator([&] {
    while (!done) NamesIn(folder_);
  });
  std::string large(20'000'000, 'x');
  EXPECT_EQ(Start(R"(cat /dev/stdin >"$0")", [&] { return large += 'y'; }),
            nullptr);
  done = true;
  allocator.join();
  const WriterTotals totals = AwaitWriters(cache_);
  EXPECT_EQ(totals.written, 1);
  EXPECT_GT(totals.cpu_microseconds, 0);
  EXPECT_TRUE(Contents(entry_) == large + 'y');
}

TEST_F(DumperTest, OutlivesTheGroupAndHoldsNoPipe) {
  int output[2];
  ASSERT_EQ(pipe(output), 0);
  const pid_t program = fork();
  if (program == 0) {
    setpgid(0, 0);
    dup2(output[1], STDOUT_FILENO);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    Start(R"(cat "$1/gate"; cat >"$0")");
    kill(0, SIGKILL);
  }
  close(output[1]);
  char byte = 0;
  EXPECT_EQ(read(output[0], &byte, 1), 0);
  close(output[0]);
  waitpid(program, nullptr, 0);
  EXPECT_STREQ(Start("true"), "another process is writing it");
  OpenGate();
  EXPECT_EQ(AwaitWriters(cache_).written, 1);
  EXPECT_EQ(Contents(entry_), "input");
}

TEST_F(DumperTest, IsNoChildAndInheritsNoSignalState) {
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  sigaddset(&blocked, SIGTERM);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  signal(SIGTERM, SIG_IGN);
  EXPECT_EQ(Start(R"(nice >"$0"; kill $$)"), nullptr);
  EXPECT_TRUE(RunDumper(kInput, {"/bin/sh", "-c", "true"}));
  EXPECT_EQ(AwaitWriters(cache_).failed, 1);
  EXPECT_GE(std::stoi(Contents(entry_)), 10);
  sigset_t pending;
  sigpending(&pending);
  EXPECT_FALSE(sigismember(&pending, SIGCHLD));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  signal(SIGTERM, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
}

TEST_F(DumperTest, OneOfSixteenWrites) {
  for (int i = 0; i < 16; ++i) {
    if (fork() != 0) continue;
    Start(R"(cat >>"$0")");
    _exit(0);
  }
  while (wait(nullptr) > 0) {
  }
  EXPECT_EQ(AwaitWriters(cache_).written, 1);
  EXPECT_EQ(Contents(entry_), "input");
}

TEST_F(DumperTest, FewRunAtOnce) {
  static_assert(Claim::kMaxRunning == 2);
  for (int i = 0; i < 8; ++i) {
    entry_ = cache_.PathFor(std::to_string(i));
    EXPECT_EQ(Start(R"(cd "$1"; for seat in a b; do
                         mkdir $seat && sleep 0.05 && exec rmdir $seat
                       done; false)"),
              nullptr);
  }
  EXPECT_EQ(AwaitWriters(cache_).written, 8);
}

TEST_F(DumperTest, StopsRetryingWhatFails) {
  EXPECT_EQ(Start("kill -9 $PPID"), nullptr);
  AwaitWriters(cache_);
  EXPECT_EQ(Start("true", [] { return std::string(); }), nullptr);
  EXPECT_EQ(AwaitWriters(cache_).failed, 1);
  EXPECT_EQ(Start("false"), nullptr);
  EXPECT_EQ(AwaitWriters(cache_).failed, 1);
  EXPECT_STREQ(Start("true"), "recent attempts to write it failed");
}

TEST_F(DumperTest, TrimsTheCacheAfterwards) {
  cache_.set_size_limit(Bytes(4));
  EXPECT_EQ(Start(R"(cat >"$0")"), nullptr);
  EXPECT_EQ(AwaitWriters(cache_).written, 1);
  EXPECT_TRUE(cache_.Entries().empty());
}

TEST_F(DumperTest, CanBeWaitedFor) {
  signal(SIGCHLD, SIG_IGN);
  testing::internal::CaptureStderr();
  const bool succeeded = RunDumper(kInput, {"/bin/sh", "-c", "cat >&2"});
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "input");
  EXPECT_TRUE(succeeded);
  EXPECT_FALSE(RunDumper(kInput, {"/bin/sh", "-c", "exit 3"}));
  EXPECT_FALSE(RunDumper(kInput, {Path("absent")}));
  signal(SIGCHLD, SIG_DFL);
}

}  // namespace
}  // namespace tenon::cds
