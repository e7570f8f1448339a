#include "base/os_thread.h"

#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <memory>
#include <string>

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

// The first two numbers of a cgroup file. What is absent or unlimited ("max",
// or -1) reads as not positive.
struct Limit {
  int64_t first = 0;
  int64_t second = 0;
};

Limit ReadLimit(const char* path) {
  Limit limit;
  if (!resources.use_cgroup) return limit;
  if (FILE* file = std::fopen(path, "re")) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    std::fscanf(file, "%" SCNd64 " %" SCNd64, &limit.first, &limit.second);
    std::fclose(file);
  }
  return limit;
}

int CountProcessors() {
  if (resources.processors > 0) return static_cast<int>(resources.processors);
  cpu_set_t allowed;
  const int64_t count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  auto [quota, period] = ReadLimit("/sys/fs/cgroup/cpu.max");
  if (quota <= 0) {
    quota = ReadLimit("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").first;
    if (quota <= 0) return static_cast<int>(count);
    period = ReadLimit("/sys/fs/cgroup/cpu/cpu.cfs_period_us").first;
  }
  if (period <= 0) return static_cast<int>(count);
  return static_cast<int>(std::min(count, (quota + period - 1) / period));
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

Bytes AvailableMemory() {
  if (resources.memory != Bytes(0)) return resources.memory;
  const Bytes physical = kPageSize * sysconf(_SC_PHYS_PAGES);
  int64_t limit = ReadLimit("/sys/fs/cgroup/memory.max").first;
  if (limit <= 0) {
    limit = ReadLimit("/sys/fs/cgroup/memory/memory.limit_in_bytes").first;
  }
  return limit > 0 ? std::min(physical, Bytes(limit)) : physical;
}

}  // namespace tenon
