#include "base/os_thread.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>

#include "base/cgroup.h"
#include "base/check.h"
#include "base/float_mode.h"
#include "base/mutex.h"

namespace tenon {
namespace {

constinit ResourceOptions resources;

struct Launch {
  std::string name;
  OsThread::Body body;
  void* argument;
};

void* Run(void* erased) {
  const std::unique_ptr<Launch> launch(static_cast<Launch*>(erased));
  OsThread::SetCurrentName(launch->name.c_str());
  EnsureStandardFloatMode();
  launch->body(launch->argument);
  return nullptr;
}

// Programs ask in loops, and the answer takes several files.
int64_t RecentProcessorQuota() {
  constexpr int64_t kNanosecondsToKeep = 20'000'000;
  static constinit std::atomic<int64_t> quota = 0;
  static constinit std::atomic<int64_t> expiry = 0;
  if (const int64_t now = MonotonicNanoseconds(); now >= expiry) {
    quota = CgroupProcessorLimit().value_or(INT32_MAX);
    expiry = now + kNanosecondsToKeep;
  }
  return quota;
}

}  // namespace

bool OsThread::Start(const char* name, Body body, void* argument,
                     Bytes stack_size) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  auto* launch = new Launch{name, body, argument};
  const bool started =
      pthread_attr_setstacksize(&attributes,
                                stack_size.AlignUp(kPageSize).count()) == 0 &&
      pthread_create(&thread_, &attributes, Run, launch) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) delete launch;
  return started;
}

void OsThread::Join() { TENON_CHECK(pthread_join(thread_, nullptr) == 0); }

void OsThread::Detach() { TENON_CHECK(pthread_detach(thread_) == 0); }

OsThread::Stack OsThread::CurrentStack() {
  pthread_attr_t attributes;
  TENON_CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  Stack stack = {Address(low), Address(low) + Bytes(size)};
  const Address here(__builtin_frame_address(0));
  if (here - stack.low > resources.first_stack &&
      syscall(SYS_gettid) == getpid()) {
    stack.low = here - resources.first_stack;
  }
  return stack;
}

void OsThread::SetCurrentName(const char* name) { prctl(PR_SET_NAME, name); }

void OsThread::Yield() { sched_yield(); }

int AvailableProcessors() {
  if (resources.processors > 0) {
    return static_cast<int>(std::min<int64_t>(resources.processors, INT32_MAX));
  }
  cpu_set_t allowed;
  const int64_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(
      resources.use_cgroup ? std::min(count, RecentProcessorQuota()) : count);
}

ResourceOptions& resource_options() { return resources; }

std::optional<Bytes> AddressSpaceLimit() {
  rlimit limit = {.rlim_cur = RLIM_INFINITY, .rlim_max = RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return Bytes(limit.rlim_cur);
}

Bytes AvailableMemory() {
  if (resources.memory != Bytes(0)) return resources.memory;
  const Bytes physical = kPageSize * sysconf(_SC_PHYS_PAGES);
  if (!resources.use_cgroup) return physical;
  return std::min(physical, CgroupMemoryLimit().value_or(physical));
}

}  // namespace tenon
