#include "vm/collection/requests.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <limits>

#include "base/flag_table.h"
#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/collection/events.h"
#include "vm/core/thread.h"

namespace tenon::vm::memory {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr int64_t kDefaultGuarantee = 300'000;

// AddRequestFlags explains these. They change only while the world is stopped.
struct Flags {
  bool explicit_is_concurrent = false;
  int64_t quiet_milliseconds = 0;
  bool quiet_is_concurrent = true;
  double most_load = 0;
  double cycle_seconds = 0;
  double major_cycle_seconds = -1;
  int64_t guarantee_milliseconds = kDefaultGuarantee;
};
constinit Flags flags;

// Times are in seconds.
double Now() { return static_cast<double>(MonotonicNanoseconds()) / 1e9; }

double After(double time, double interval) {
  return interval > 0 ? time + interval : kNever;
}

double CycleInterval() {
  return flags.major_cycle_seconds >= 0 ? flags.major_cycle_seconds
                                        : flags.cycle_seconds;
}

bool IsMachineBusy() {
  double load = 0;
  return flags.most_load > 0 && getloadavg(&load, 1) == 1 &&
         load > flags.most_load;
}

// Its thread starts at the first collection, before which nothing is old, or
// sooner if a flag asks for it.
class Schedule {
 public:
  void Start() {
    if (is_started_.exchange(true)) return;
    last_collection_ = last_marking_ = Now();
    OsThread os_thread;
    // If the system refuses, the next collection tries again.
    is_started_ = os_thread.Start(
        "GC Periodic", [](void* self) { static_cast<Schedule*>(self)->Run(); },
        this);
    if (is_started_) os_thread.Detach();
  }
  void Review() { parker_.Unpark(); }

  void Postpone(bool was_whole_heap) {
    last_collection_ = Now();
    if (was_whole_heap) last_marking_ = last_collection_.load();
  }

 private:
  [[noreturn]] void Run() {
    constexpr double kLongestSleep = 86'400;
    Thread& thread = *Thread::Create();
    thread.AttachToThisStack();
    for (;;) {
      const double wait = std::min(CollectIfDue(thread), kLongestSleep);
      const SafeScope safe(thread);
      parker_.Park(Deadline::After(static_cast<int64_t>(wait * 1e9)));
    }
  }

  // Returns how long to wait before asking again.
  double CollectIfDue(Thread& thread) {
    constexpr double kWaitPerWork = 50;
    const double now = Now();
    const double quiet = After(
        last_collection_, static_cast<double>(flags.quiet_milliseconds) / 1e3);
    const double guaranteed =
        std::max(After(last_marking_,
                       static_cast<double>(flags.guarantee_milliseconds) / 1e3),
                 rested_);
    const double due =
        std::min({quiet, guaranteed, After(last_marking_, CycleInterval())});
    if (now < due) return due - now;
    if (due == quiet && IsMachineBusy()) {
      Postpone(/*was_whole_heap=*/false);
      return 0;
    }
    Collect(thread, "Periodic",
            due != quiet                ? Manner::kConcurrent
            : flags.quiet_is_concurrent ? Manner::kShrinking
                                        : Manner::kFull);
    Postpone(/*was_whole_heap=*/true);
    if (flags.guarantee_milliseconds == kDefaultGuarantee) {
      rested_ = Now() + (Now() - now) * kWaitPerWork;
    }
    return 0;
  }

  std::atomic<bool> is_started_ = false;
  std::atomic<double> last_collection_ = 0;
  std::atomic<double> last_marking_ = 0;
  // What nobody has asked for takes at most 2% of the time.
  double rested_ = 0;
  Parker parker_;
};
constinit Schedule schedule;

}  // namespace

void Collect(Thread& thread) {
  const int64_t start = MonotonicNanoseconds();
  const bool is_concurrent = flags.explicit_is_concurrent;
  Collect(thread, "System.gc()",
          is_concurrent ? Manner::kConcurrent : Manner::kFull);
  collection_events.request_met.Post(thread, start, is_concurrent);
}

void AddRequestFlags(FlagTable& table) {
  table.Add("ExplicitGCInvokesConcurrent", &flags.explicit_is_concurrent,
            "Have System.gc() mark beside the program");
  table.Add("GuaranteedGCInterval", &flags.guarantee_milliseconds,
            "Most milliseconds between markings of the whole heap; 0 is no "
            "limit");
  for (const char* name : {"ShenandoahGuaranteedGCInterval",
                           "ShenandoahGuaranteedOldGCInterval"}) {
    table.Add(name, &flags.guarantee_milliseconds, "As GuaranteedGCInterval");
  }
  table.Add("ZCollectionInterval", &flags.cycle_seconds,
            "Mark the whole heap every so many seconds; 0 does not");
  table.Add("ZCollectionIntervalMajor", &flags.major_cycle_seconds,
            "Takes the place of ZCollectionInterval, unless it is -1");
  table.Add("G1PeriodicGCInterval", &flags.quiet_milliseconds,
            "Collect and shrink the heap after so many milliseconds without "
            "a collection; 0 does not");
  table.Add("G1PeriodicGCInvokesConcurrent", &flags.quiet_is_concurrent,
            "Do that beside the program");
  table.Add("G1PeriodicGCSystemLoadThreshold", &flags.most_load,
            "Not if the machine's load is above this; 0 is no limit");
}

void PlanPeriodicCollections() {
  if (flags.quiet_milliseconds == 0 && CycleInterval() <= 0 &&
      flags.guarantee_milliseconds == kDefaultGuarantee) {
    return;
  }
  schedule.Start();
  schedule.Review();
}

void PostponePeriodicCollections(bool was_whole_heap) {
  schedule.Postpone(was_whole_heap);
  schedule.Start();
}

}  // namespace tenon::vm::memory
