#include "vm/management/perf_data.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/check.h"
#include "base/flag_table.h"
#include "base/function_ref.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/management/counter_file.h"
#include "vm/management/counters.h"
#include "vm/management/tables.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/strings.h"
#include "vm/signals/late_thread.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::management {
namespace {

constexpr char kThreadName[] = "Counter Sampler";

struct Flags {
  bool is_on = true;
  bool is_private = false;
  int64_t delay = 100;
  int64_t interval = 200;
};
constinit Flags wanted;

int64_t Nanoseconds(int64_t milliseconds) {
  return std::min<int64_t>(milliseconds, INT32_MAX) * 1'000'000;
}

struct Publication {
  CounterImage image;
  std::span<char> memory = {};
  std::string path = {};  // Empty if there is no file.
  pid_t process = getpid();
};

// Only a safe thread waits for it, or one that has ended the VM.
constinit Mutex mutex;
constinit bool has_ended TENON_GUARDED_BY(mutex) = false;
constinit std::atomic<const Publication*> publication = nullptr;
constinit std::atomic<bool> has_sampler = false;

constinit KnownMethod new_direct_buffer("java/nio/DirectByteBuffer", "<init>",
                                        "(JJ)V");
constinit KnownField<int32_t> buffer_capacity("java/nio/Buffer", "capacity");

const Publication& Publish(Thread& thread) {
  if (const Publication* done = publication) return *done;
  const std::vector<Counter> changing = CounterSampler().Sample(thread);
  auto made = std::make_unique<Publication>(
      Publication{CounterImage(ConstantCounters(), changing)});
  const SafeScope safe(thread);
  const std::string folder = wanted.is_private ? "" : CounterFolder();
  const MutexLock lock(mutex);
  if (const Publication* done = publication) return *done;
  const std::string& bytes = made->image.bytes();
  if (!folder.empty() && !has_ended) {
    made->memory = CreateCounterFile(folder, bytes);
  }
  if (made->memory.empty()) {
    made->memory = *new std::string(bytes);
  } else {
    made->path = absl::StrCat(folder, "/", made->process);
    // For a library that calls exit.
    std::atexit(RemovePerfDataFile);
  }
  publication = made.get();
  return *made.release();
}

// The child of a fork lacks the sampler, and would wait for ever if that had
// been running or had held a lock. So a fork and the sampler's work exclude
// each other. No lock does it, as the sampler may be waiting for the very
// thread that forks, which therefore gives up at last.
class ForkGate {
 public:
  static void Install() {
    static constinit std::atomic<bool> is_installed = false;
    if (is_installed.exchange(true)) return;
    TENON_CHECK(pthread_atfork(BeforeFork, InParent, InChild) == 0);
  }

  // The caller is safe, or not attached, both before and after.
  static void Pass(FunctionRef<void()> work) {
    for (bool is_done = false; !is_done;) {
      while (const uint32_t count = forks_) FutexWait(forks_, count);
      is_working_ = 1;
      is_done = forks_ == 0;
      if (is_done) work();
      is_working_ = 0;
      if (forks_ != 0) FutexWake(is_working_);
    }
  }

 private:
  static constexpr int64_t kPatience = 5 * kNanosecondsPerSecond;

  static void BeforeFork() {
    ++forks_;
    const Deadline deadline = Deadline::After(kPatience);
    while (is_working_ != 0 && !deadline.HasPassed()) {
      FutexWait(is_working_, 1, deadline);
    }
  }
  static void InParent() {
    if (--forks_ == 0) FutexWake(forks_);
  }
  static void InChild() { forks_ = is_working_ = 0; }

  static inline constinit std::atomic<uint32_t> forks_ = 0;
  static inline constinit std::atomic<uint32_t> is_working_ = 0;
};

void RunSampler() {
  if (has_sampler.exchange(true)) return;
  Thread* thread = nullptr;
  CounterSampler sampler;
  for (Parker sleeper;;) {
    ForkGate::Pass([&] {
      if (thread == nullptr) {
        thread = &AttachOsThread();
      } else {
        thread->BecomeRunning();
      }
      const Publication& published = Publish(*thread);
      const std::vector<Counter> counters = sampler.Sample(*thread);
      thread->BecomeSafe();
      published.image.Update(Address(published.memory.data()), counters);
    });
    sleeper.Park(
        Deadline::After(Nanoseconds(std::max<int64_t>(wanted.interval, 1))));
  }
}

std::span<char> PublishNow(Thread& thread) {
  const std::span<char> memory = Publish(thread).memory;
  ForkGate::Install();
  if (OsThread sampler;
      !has_sampler &&
      sampler.Start(kThreadName, [](void*) { RunSampler(); }, nullptr)) {
    sampler.Detach();
  }
  return memory;
}

// Process 0 is this one. The exception is that by which the JDK knows a VM that
// shares no counters.
Ref Attach(Thread& thread, Ref /*self*/, int32_t process) {
  std::span<char> memory;
  if (process == 0 || process == getpid()) {
    if (wanted.is_on) memory = PublishNow(thread);
  } else {
    const SafeScope safe(thread);
    memory = MapCounterFile(process);
  }
  if (memory.empty()) {
    return ThrowFormatted(thread, Throwable::kIllegalArgumentException,
                          "Process %d has no counters that this user can read",
                          process);
  }
  return new_direct_buffer.New(thread, reinterpret_cast<int64_t>(memory.data()),
                               static_cast<int64_t>(memory.size()));
}

void Detach(Thread& /*thread*/, Ref /*self*/, Ref buffer) {
  auto* start = reinterpret_cast<char*>(known::buffer_address.Get(buffer));
  const Publication* own = publication;
  if (own == nullptr || start != own->memory.data()) {
    munmap(start, buffer_capacity.Get(buffer));
  }
}

// A program that is about to list the VMs expects to find its own.
Ref ToolsFolder(Thread& thread) {
  if (wanted.is_on && !wanted.is_private) PublishNow(thread);
  return NewString(thread, kToolsFolder);
}

constexpr NativeEntry kPerf[] = {
    {"attach0", kNative<Attach>},
    {"detach", kNative<Detach>},
};
constexpr NativeEntry kSupport[] = {
    {"getVMTemporaryDirectory", kNative<ToolsFolder>},
};
constexpr NativeClass kClasses[] = {
    {"jdk/internal/perf/Perf", kPerf},
    {"jdk/internal/vm/VMSupport", kSupport},
};

}  // namespace

std::span<const NativeClass> PerfDataNatives() { return kClasses; }

void AddPerfDataFlags(FlagTable& flags) {
  flags.Add("UsePerfData", &wanted.is_on, "Keeps counters for jps and jstat.");
  flags.Add("PerfDisableSharedMem", &wanted.is_private,
            "Writes no file of them, so that only this process sees them.");
  flags.Add("PerfDataDelay", &wanted.delay,
            "Milliseconds from the end of boot until that file is written.");
  flags.Add("PerfDataSamplingInterval", &wanted.interval,
            "Milliseconds between its updates.");
}

void PlanPerfData(Thread& thread) {
  if (!wanted.is_on || wanted.is_private) return;
  if (wanted.delay == 0) Publish(thread);
  ForkGate::Install();
  StartLateThread(kThreadName, RunSampler, Nanoseconds(wanted.delay));
}

void EndPerfData() {
  const MutexLock lock(mutex);
  has_ended = true;
  RemovePerfDataFile();
}

// A child of fork has the publication too.
void RemovePerfDataFile() {
  static constinit std::atomic<bool> is_removed = false;
  const Publication* own = publication;
  if (own != nullptr && !own->path.empty() && own->process == getpid() &&
      !is_removed.exchange(true)) {
    unlink(own->path.c_str());
  }
}

}  // namespace tenon::vm::management
