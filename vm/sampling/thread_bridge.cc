#include "vm/sampling/thread_bridge.h"

#include <pthread.h>

#include <optional>

#include "vm/jni/environment.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::sampling {
namespace {

// If the process has no key left, such a profiler says that it cannot start.
void Publish(const void* value) {
  static const std::optional<pthread_key_t> key = [] {
    pthread_key_t made = 0;
    return pthread_key_create(&made, nullptr) == 0 ? std::optional(made)
                                                   : std::nullopt;
  }();
  if (key) pthread_setspecific(*key, value);
}

}  // namespace

void OpenBridge(Thread& thread) {
  jni::Environment::Of(thread);
  Publish(reinterpret_cast<char*>(&thread) + kLinkOffset);
}

void CloseBridge(Thread& /*thread*/) { Publish(nullptr); }

}  // namespace tenon::vm::sampling
