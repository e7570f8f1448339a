#include "vm/threads/shutdown.h"

#include <atomic>
#include <cstdlib>

#include "vm/core/events.h"
#include "vm/objects/known.h"
#include "vm/settings/options.h"
#include "vm/threads/events.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

constinit KnownClass shutdown_class("java/lang/Shutdown");
constinit KnownMethod run_hooks("java/lang/Shutdown", "shutdown", "()V");

constinit std::atomic<StoppedWorld*> final_stop = nullptr;

void AnnounceEnd(Thread& thread) {
  const Local pending(thread, thread.TakeException());
  thread_events.vm_ending.Post(thread);
  thread.exception = *pending;
}

// Daemons must not run while the process takes its libraries apart.
void StopForGood() {
  final_stop = new StoppedWorld(StoppedWorld::Length::kForGood, "Exit");
  events.exiting.Post();
}

}  // namespace

void ShutDown(Thread& thread) {
  AwaitOtherUserThreads(thread);
  // Whoever adds a hook loads this class.
  if (shutdown_class.IfLoaded() != nullptr) {
    const Local uncaught(thread, thread.TakeException());
    run_hooks.Call(thread);
    thread.exception = *uncaught;
  }
  AnnounceEnd(thread);
  EndJavaThread(thread);
  StopForGood();
}

void Halt(Thread& thread, int status) {
  AnnounceEnd(thread);
  StopForGood();
  if (options().hooks.exit != nullptr) options().hooks.exit(status);
  std::exit(status);
}

bool HasEnded() { return final_stop != nullptr; }

}  // namespace tenon::vm
