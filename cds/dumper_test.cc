#include "cds/dumper.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "cds/claim.h"
#include "cds/test_folder.h"

namespace tenon::cds {
namespace {

// The dumpers are shell scripts, with the entry as $0 and the folder as $1.
class DumperTest : public TestFolder {
 protected:
  DumperTest() { mkfifo(Path("gate").c_str(), 0600); }

  Dumper Script(const std::string& script) const {
    return {.command = {"/bin/sh", "-c", script, entry_, folder_},
            .environment = {"PATH=/usr/bin:/bin"},
            .input = "input",
            .options = "options"};
  }

  const char* Start(const std::string& script) {
    Claim claim;
    if (const char* refusal = claim.Take(cache_, entry_, {})) return refusal;
    return StartDumper(Script(script), claim) ? nullptr : "not started";
  }

  // Lets one script past `cat "$1/gate"`, once it is there.
  void OpenGate() { close(open(Path("gate").c_str(), O_WRONLY)); }

  std::string Written() {
    AwaitWriters(cache_);
    return Contents(entry_);
  }

  void ExpectNoChildNorSignalState() {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, nullptr);
    signal(SIGTERM, SIG_IGN);
    static_cast<void>(Start(R"(nice >"$0"; kill $$; echo 0 >"$0")"));
    EXPECT_TRUE(RunDumper(Script("true")));
    EXPECT_GE(std::stoi(Written()), 10);
    sigset_t pending;
    sigpending(&pending);
    EXPECT_FALSE(sigismember(&pending, SIGCHLD));
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
  }

  std::string entry_ = cache_.PathFor("key");
};

TEST_F(DumperTest, HasOnlyWhatItIsGiven) {
  static bool has_forked = false;
  pthread_atfork([] { has_forked = true; }, nullptr, nullptr);
  has_forked = false;
  setenv("PRIVATE", "value", 1);
  const File inheritable(fcntl(STDERR_FILENO, F_DUPFD, 7));
  EXPECT_EQ(Start(R"(exec >"$0"; cat - /dev/fd/3; echo " $PRIVATE $PWD"
                     ls /proc/self/fd | xargs)"),
            nullptr);
  // The last is the listing's own.
  EXPECT_EQ(Written(), "inputoptions  /\n0 1 2 3 4 5\n");
  EXPECT_FALSE(has_forked);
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
  EXPECT_EQ(Written(), "input");
}

TEST_F(DumperTest, IsNoChildAndInheritsNoSignalState) {
  ExpectNoChildNorSignalState();
}

TEST_F(DumperTest, IsNiceAsASessionToo) {
  if (!File("/proc/self/autogroup", O_RDONLY) || geteuid() != 0) {
    GTEST_SKIP() << "sessions are not grouped, or changes to them are rationed";
  }
  static_cast<void>(Start(R"(cat /proc/self/autogroup >"$0")"));
  EXPECT_TRUE(Written().ends_with(" nice 10\n"));
}

TEST_F(DumperTest, IsNoChildOfASubreaper) {
  ASSERT_EQ(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
  ExpectNoChildNorSignalState();
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

TEST_F(DumperTest, OneOfSixteenWrites) {
  for (int i = 0; i < 16; ++i) {
    if (fork() != 0) continue;
    Start(R"(cat >>"$0")");
    _exit(0);
  }
  while (wait(nullptr) > 0) {
  }
  EXPECT_EQ(Written(), "input");
}

TEST_F(DumperTest, FewRunAtOnce) {
  static_assert(Claim::kMaxRunning == 2);
  for (int i = 0; i < 8; ++i) {
    if (fork() != 0) continue;
    Claim claim;
    if (claim.Take(cache_, cache_.PathFor(std::to_string(i)), {}) == nullptr) {
      claim.AwaitTurn();
      for (const std::string& seat : {Path("a"), Path("b")}) {
        if (mkdir(seat.c_str(), 0700) != 0) continue;
        usleep(20'000);
        rmdir(seat.c_str());
        claim.Finish();
        break;
      }
    }
    _exit(0);
  }
  while (wait(nullptr) > 0) {
  }
  EXPECT_EQ(AwaitWriters(cache_).written, 8);
}

TEST_F(DumperTest, FailsUnlessItFinishesItsClaim) {
  for (const char* script : {"kill -9 $$", "true", "false"}) {
    EXPECT_EQ(Start(script), nullptr);
    EXPECT_EQ(AwaitWriters(cache_).failed, 1);
  }
  EXPECT_STREQ(Start("true"), "recent attempts to write it failed");
}

TEST_F(DumperTest, CanBeWaitedFor) {
  signal(SIGCHLD, SIG_IGN);
  testing::internal::CaptureStderr();
  const bool succeeded = RunDumper(Script("cat >&2"));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "input");
  EXPECT_TRUE(succeeded);
  EXPECT_FALSE(RunDumper(Script("exit 3")));
  EXPECT_FALSE(RunDumper({.command = {Path("absent")}}));
  signal(SIGCHLD, SIG_DFL);
}

}  // namespace
}  // namespace tenon::cds
