#ifndef TENON_BASE_OS_THREAD_H_
#define TENON_BASE_OS_THREAD_H_

#include <pthread.h>

#include <optional>

#include "base/units.h"

namespace tenon {

class OsThread {
 public:
  using Body = void (*)(void* argument);

  // Runs `body(argument)` on a new thread, which is later joined or detached.
  // Returns false if the system refuses.
  [[nodiscard]] bool Start(const char* name, Body body, void* argument,
                           Bytes stack_size = MiB(1));
  void Join();
  void Detach();

  struct Stack {
    Address low;  // Above any guard pages.
    Address high;
  };
  // The first thread's grows on demand, under `ulimit -s unlimited` until
  // memory is gone. Only ResourceOptions::first_stack below the caller counts
  // as its.
  static Stack CurrentStack();
  // The system keeps the first 15 bytes.
  static void SetCurrentName(const char* name);
  static void Yield();

 private:
  pthread_t thread_ = {};
};

// What this process may use, under its CPU affinity and its cgroup's limits.
// Those may change while it runs.
int AvailableProcessors();
Bytes AvailableMemory();

// What the user says about resources, before any is asked for. Zero leaves one
// to be found out.
struct ResourceOptions {
  int64_t processors = 0;
  Bytes memory;
  bool use_cgroup = true;
  Bytes first_stack = MiB(8);
};
ResourceOptions& resource_options();

// What `ulimit -v` sets, if anything.
std::optional<Bytes> AddressSpaceLimit();

}  // namespace tenon

#endif  // TENON_BASE_OS_THREAD_H_
