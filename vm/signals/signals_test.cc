#include "vm/signals/signals.h"

#include <pthread.h>

#include <csignal>
#include <cstdint>
#include <string>

#include "gtest/gtest.h"
#include "vm/settings/host.h"
#include "vm/settings/options.h"
#include "vm/signals/signal_chain.h"

namespace tenon::vm {
namespace {

bool IsBlocked(int number) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, number) == 1;
}

// Each test shares a signal of its own, which it raises on its own thread.
class Chaining : public testing::Test {
 protected:
  Chaining() {
    host_options() = {};
    calls_.clear();
  }

  static void InstallForHost(int number, unsigned flags) {
    struct sigaction action = {};
    action.sa_flags = static_cast<int>(flags | SA_SIGINFO);
    sigaddset(&action.sa_mask, SIGWINCH);
    action.sa_sigaction = [](int raised, siginfo_t* info, void* /*context*/) {
      calls_ += info->si_signo == raised && IsBlocked(SIGWINCH) ? "host" : "?";
      calls_ += IsBlocked(raised) ? "(deferring) " : " ";
    };
    sigaction(number, &action, nullptr);
  }

  static void Share(int number) {
    ShareSignals({number}, {}, [](int raised, siginfo_t* info, void* context) {
      calls_ += "vm ";
      if (!PassToHost(raised, info, context)) calls_ += "nobody ";
      if (IsBlocked(SIGWINCH)) calls_ += "? ";
    });
  }

  static inline std::string calls_;
};

TEST_F(Chaining, TheHostsHandlerComesSecondAndHasItsOwnMask) {
  InstallForHost(SIGUSR1, 0);
  Share(SIGUSR1);
  raise(SIGUSR1);
  host_options().chain_signals = false;
  raise(SIGUSR1);
  EXPECT_EQ(calls_, "vm host(deferring) vm nobody ");
}

TEST_F(Chaining, AHandlerForOnceIsCalledOnce) {
  InstallForHost(SIGUSR2, SA_RESETHAND | SA_NODEFER);
  Share(SIGUSR2);
  raise(SIGUSR2);
  raise(SIGUSR2);
  EXPECT_EQ(calls_, "vm host vm nobody ");
}

TEST_F(Chaining, TheHostMayKeepItsHandlersButIgnoringIsNone) {
  host_options().keep_signal_handlers = true;
  InstallForHost(SIGXFSZ, SA_NODEFER);
  signal(SIGPIPE, SIG_IGN);
  for (const int number : {SIGXFSZ, SIGPIPE}) {
    Share(number);
    raise(number);
  }
  EXPECT_EQ(calls_, "host vm nobody ");
}

TEST_F(Chaining, TheAlternateStackIsUsedOnlyIfTheHostsHandlerDoes) {
  InstallForHost(SIGURG, SA_ONSTACK);
  InstallForHost(SIGXCPU, 0);
  for (const int number : {SIGURG, SIGXCPU}) {
    Share(number);
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    EXPECT_EQ((action.sa_flags & SA_ONSTACK) != 0, number == SIGURG);
  }
}

TEST(Signals, HaveNamesWithOrWithoutThePrefix) {
  EXPECT_EQ(SignalNamed("SIGVTALRM"), SIGVTALRM);
  EXPECT_EQ(SignalNamed("INT"), SIGINT);
  for (const char* name : {"SIG", "int", "INTO", "SIGSIGINT"}) {
    EXPECT_EQ(SignalNamed(name), -1) << name;
  }
}

TEST(Signals, JavaGetsThoseThatNeitherTheVmNorTheUserKeeps) {
  constexpr int64_t kDefault = 0;
  constexpr int64_t kIgnore = 1;
  constexpr int64_t kJava = 2;
  for (const int number : {SIGQUIT, SIGSEGV, SIGKILL, NSIG, -1}) {
    EXPECT_EQ(SetSignalHandler(number, kJava), -1) << number;
  }
  signal(SIGHUP, SIG_DFL);
  EXPECT_EQ(SetSignalHandler(SIGHUP, kJava), kDefault);
  EXPECT_EQ(SetSignalHandler(SIGHUP, kIgnore), kJava);
  // As under nohup, it now stays ignored.
  SetSignalHandler(SIGHUP, kJava);
  EXPECT_EQ(signal(SIGHUP, SIG_DFL), SIG_IGN);
  options().reduce_signal_usage = true;
  EXPECT_EQ(SetSignalHandler(SIGHUP, kJava), -1);
}

TEST(Signals, AThreadGoesBackToItsHostWithTheMaskThatItCameWith) {
  sigset_t mask;
  sigemptyset(&mask);
  sigaddset(&mask, SIGBUS);
  sigaddset(&mask, SIGALRM);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  UnblockSignals();
  EXPECT_FALSE(IsBlocked(SIGBUS));
  EXPECT_TRUE(IsBlocked(SIGALRM));
  BlockSignalsAgain();
  EXPECT_TRUE(IsBlocked(SIGBUS));
  EXPECT_FALSE(IsBlocked(SIGSEGV));
}

}  // namespace
}  // namespace tenon::vm
