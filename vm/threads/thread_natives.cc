#include "vm/threads/thread_natives.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <vector>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/core/special_accesses.h"
#include "vm/locks/monitors.h"
#include "vm/locks/thread_status.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/scoped_values.h"
#include "vm/objects/strings.h"
#include "vm/threads/events.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

// Java counts it up through Unsafe. The main thread has the identifier 3.
constinit std::atomic<int64_t> next_thread_id = 4;

Ref CurrentThread(Thread& thread) { return thread.current; }

Ref CurrentCarrierThread(Thread& thread) {
  return thread.carrier ? thread.carrier : thread.current;
}

void SetCurrentThread(Thread& thread, Ref /*carrier*/, Ref current) {
  thread.current = current;
}

Ref ScopedValueCache(Thread& thread) { return thread.scoped_value_cache; }

void SetScopedValueCache(Thread& thread, Ref cache) {
  thread.scoped_value_cache = cache;
}

int64_t NextThreadIdAddress(Thread& /*thread*/) {
  return reinterpret_cast<int64_t>(&next_thread_id);
}

void Yield(Thread& thread) {
  const SafeScope safe(thread);
  OsThread::Yield();
}

void Sleep(Thread& thread, int64_t nanoseconds) {
  if (nanoseconds < 0) {
    Throw(thread, Throwable::kIllegalArgumentException,
          "nanosecond timeout value out of range");
    return;
  }
  const Deadline deadline = Deadline::After(nanoseconds);
  for (bool is_over = false; !TakeInterrupt(thread);) {
    if (is_over) return;
    const StatusScope status(thread, ThreadStatus::kSleeping);
    const SafeScope safe(thread);
    if (nanoseconds == 0) OsThread::Yield();
    is_over = nanoseconds == 0 || !thread.monitor_parker.Park(deadline);
  }
  Throw(thread, Throwable::kInterruptedException, "sleep interrupted");
}

void Interrupt(Thread& /*thread*/, Ref java_thread) {
  WithLiveThread(java_thread, [](Thread& target) {
    target.parker.Unpark();
    target.monitor_parker.Unpark();
  });
}

bool HoldsLockOf(Thread& thread, Ref object) {
  if (!object) return Throw(thread, Throwable::kNullPointerException);
  return HoldsLock(thread, object);
}

// Java calls it only for the current thread. The name of a host's first thread
// is that of the process, by which scripts find it.
void SetNativeName(Thread& thread, Ref /*self*/, Ref name) {
  if (thread.os_id != getpid()) OsThread::SetCurrentName(ToUtf8(name).c_str());
}

std::vector<Ref> LivePlatformThreads() {
  std::vector<Ref> found;
  ForEachThread([&](Thread& each) {
    const Ref java_thread = LoadRoot(each.carrier);
    if (java_thread && !each.is_agent &&
        StatusOfThread(java_thread) != ThreadStatus::kTerminated) {
      found.push_back(java_thread);
    }
  });
  std::ranges::reverse(found);
  return found;
}

int64_t NanosecondsUntil(int64_t epoch_milliseconds) {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t milliseconds =
      std::max<int64_t>(epoch_milliseconds, 0) - now.tv_sec * 1000;
  if (milliseconds > INT64_MAX / kNanosecondsPerMillisecond) return INT64_MAX;
  return milliseconds * kNanosecondsPerMillisecond - now.tv_nsec;
}

constexpr NativeEntry kThreadMethods[] = {
    // Only Windows has such an event.
    {"clearInterruptEvent", DoNothing},
    {"currentCarrierThread", kNative<CurrentCarrierThread>},
    {"currentThread", kNative<CurrentThread>},
    // What the interpreter passes is a real object already. To the compiler
    // this is an intrinsic, which makes it one.
    {"ensureMaterializedForStackWalk", DoNothing},
    {"findScopedValueBindings", kNative<FindScopedValueBindings>},
    {"getNextThreadIdOffset", kNative<NextThreadIdAddress>},
    {"getThreads", kNative<GetThreads>},
    {"holdsLock", kNative<HoldsLockOf>},
    {"interrupt0", kNative<Interrupt>},
    {"registerNatives", DoNothing},
    {"scopedValueCache", kNative<ScopedValueCache>},
    {"setCurrentThread", kNative<SetCurrentThread>},
    {"setNativeName", kNative<SetNativeName>},
    // Linux gives the threads of an ordinary process no priorities.
    {"setPriority0", DoNothing},
    {"setScopedValueCache", kNative<SetScopedValueCache>},
    {"sleepNanos0", kNative<Sleep>},
    {"start0", kNative<StartJavaThread>},
    {"yield0", kNative<Yield>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/Thread", kThreadMethods},
};

}  // namespace

std::span<const NativeClass> ThreadNatives() { return kClasses; }

// Threads may come and go while the array is made; then it is made again.
Ref GetThreads(Thread& thread) {
  Class* component = known::thread.Load(thread);
  for (Ref array = nullptr;;) {
    const std::vector<Ref> live = LivePlatformThreads();
    const auto count = static_cast<int32_t>(live.size());
    if (array && array.length() == count) {
      for (int32_t i = 0; i < count; ++i) SetElement(array, i, live[i]);
      return array;
    }
    array = NewArrayOf(thread, component, count);
    if (!array) return nullptr;
  }
}

void Park(Thread& thread, Ref /*unsafe*/, bool is_absolute, int64_t time) {
  const bool is_timed = is_absolute || time != 0;
  const int64_t nanoseconds = is_absolute ? NanosecondsUntil(time) : time;
  if ((is_timed && nanoseconds <= 0) || IsInterrupted(thread)) {
    thread.parker.Park(Deadline::After(0));  // Uses up the permit, if any.
    return;
  }
  const StatusScope status(
      thread, is_timed ? ThreadStatus::kTimedParked : ThreadStatus::kParked);
  thread_events.parking.Post(thread);
  {
    const SafeScope safe(thread);
    thread.parker.Park(is_timed ? Deadline::After(nanoseconds)
                                : Deadline::Never());
  }
  thread_events.parked.Post(thread, is_absolute, time);
}

void Unpark(Thread& /*thread*/, Ref /*unsafe*/, Ref java_thread) {
  if (!known::thread.HasInstance(java_thread)) return;
  WithLiveThread(java_thread, [](Thread& target) { target.parker.Unpark(); });
}

}  // namespace tenon::vm
