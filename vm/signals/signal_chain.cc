#include "vm/signals/signal_chain.h"

#include <pthread.h>

#include <array>

#include "vm/settings/host.h"

// libjsig's, and null without it. It takes what is installed between the first
// two for the VM's, and from then on only records other handlers for those.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void JVM_begin_signal_setting();
[[gnu::weak, gnu::visibility("default")]] void JVM_end_signal_setting();
[[gnu::weak, gnu::visibility("default")]] struct sigaction*
JVM_get_signal_action(int number);
}

namespace tenon::vm {
namespace {

constinit std::array<struct sigaction*, SIGXFSZ + 1> earlier_actions = {};

bool HasLibjsig() { return JVM_get_signal_action != nullptr; }

bool IsHandler(const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

void Share(int number, SignalHandler handler) {
  struct sigaction earlier = {};
  if (host_options().keep_signal_handlers &&
      sigaction(number, nullptr, &earlier) == 0 && IsHandler(earlier)) {
    return;
  }
  struct sigaction action = {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | SA_ONSTACK;
  sigaction(number, &action, &earlier);
  if (!IsHandler(earlier)) return;
  earlier_actions[number] = new struct sigaction(earlier);
  // It may need more room than the alternate stack has.
  if ((earlier.sa_flags & SA_ONSTACK) == 0 && !HasLibjsig()) {
    action.sa_flags &= ~SA_ONSTACK;
    sigaction(number, &action, nullptr);
  }
}

struct sigaction* ActionOfHost(int number) {
  if (HasLibjsig()) {
    if (auto* action = JVM_get_signal_action(number)) return action;
  }
  return static_cast<size_t>(number) < earlier_actions.size()
             ? earlier_actions[number]
             : nullptr;
}

}  // namespace

void ShareSignals(std::initializer_list<int> guarded,
                  std::initializer_list<int> others, SignalHandler handler) {
  if (HasLibjsig()) JVM_begin_signal_setting();
  for (const int number : guarded) Share(number, handler);
  if (HasLibjsig()) JVM_end_signal_setting();
  for (const int number : others) Share(number, handler);
}

bool PassToHost(int number, siginfo_t* info, void* context) {
  struct sigaction* recorded = ActionOfHost(number);
  if (!host_options().chain_signals || recorded == nullptr ||
      !IsHandler(*recorded)) {
    return false;
  }
  struct sigaction action = *recorded;
  if ((action.sa_flags & SA_RESETHAND) != 0) recorded->sa_handler = SIG_DFL;
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&action.sa_mask, number);
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, &mask);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return true;
}

}  // namespace tenon::vm
