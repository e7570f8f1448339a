#include "base/os_thread.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <string>

#include "base/cgroup.h"
#include "base/check.h"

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
  launch->body(launch->argument);
  return nullptr;
}

int CountProcessors() {
  if (resources.processors > 0) {
    return static_cast<int>(std::min<int64_t>(resources.processors, INT32_MAX));
  }
  cpu_set_t allowed;
  const int64_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  if (!resources.use_cgroup) return static_cast<int>(count);
  return static_cast<int>(
      std::min(count, CgroupProcessorLimit().value_or(count)));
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
  return {Address(low), Address(low) + Bytes(size)};
}

void OsThread::SetCurrentName(const char* name) { prctl(PR_SET_NAME, name); }

void OsThread::Yield() { sched_yield(); }

int AvailableProcessors() {
  static const int count = CountProcessors();
  return count;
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
