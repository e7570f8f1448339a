#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>

#include "base/mutex.h"
#include "vm/continuations/freezer.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/locks/events.h"
#include "vm/objects/known.h"
#include "vm/recorder/java_writer.h"
#include "vm/recorder/listeners.h"
#include "vm/recorder/record.h"
#include "vm/recorder/store.h"
#include "vm/threads/events.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::recorder {
namespace {

using continuations::Pinning;

constinit KnownField<Ref> park_blocker("java/lang/Thread", "parkBlocker");
// What the recorder's own threads wait on.
constinit KnownClass hidden_wait("jdk/jfr/internal/management/HiddenWait");

// Readers show it as "N/A".
constexpr int64_t kNoTime = INT64_MIN;

// What is kept for a thread, by its identifier, from one event to a later one.
template <typename Note>
class Notes {
 public:
  void Put(int64_t id, Note note) {
    Stripe& stripe = stripes_[id % kStripes];
    const MutexLock lock(stripe.mutex);
    if (stripe.notes == nullptr) stripe.notes = new Map;
    (*stripe.notes)[id] = note;
    ++stripe.count;
  }

  std::optional<Note> Take(int64_t id) {
    Stripe& stripe = stripes_[id % kStripes];
    if (stripe.count == 0) return std::nullopt;
    const MutexLock lock(stripe.mutex);
    const auto taken = stripe.notes->extract(id);
    stripe.count = stripe.notes->size();
    return taken ? std::optional(taken.mapped()) : std::nullopt;
  }

 private:
  static constexpr size_t kStripes = 31;
  using Map = std::unordered_map<int64_t, Note>;
  struct alignas(kCacheLineSize) Stripe {
    Mutex mutex;
    std::atomic<size_t> count = 0;
    Map* notes = nullptr;
  };

  std::array<Stripe, kStripes> stripes_;
};

// A thread's event comes from itself, once it has an OS thread.
struct Launch {
  uint32_t epoch;
  Constants::Key parent;
  Constants::Key trace;
};
constinit Notes<Launch> launches;

struct Stall {
  int64_t start = 0;  // 0 if none is being timed.
  int64_t timeout = 0;
};
constinit thread_local Stall platform_stall;
constinit Notes<Stall> virtual_stalls;

bool IsCarrying(const Thread& thread) {
  return thread.current != thread.carrier;
}

void OnLaunched(Thread& parent, const Thread& child) {
  if (!IsEnabled(Kind::kThreadStart)) return;
  const Trace trace =
      SettingsOf(Kind::kThreadStart).wants_trace ? TraceOf(parent) : Trace();
  const Store::Access store;
  launches.Put(IdOfThread(child.carrier),
               {Store::epoch, store->constants().OfThread(parent.current),
                store->constants().OfTrace(trace)});
}

void OnStarted(Thread& thread) {
  Launch launch = launches.Take(IdOfThread(thread.current)).value_or(Launch());
  if (launch.epoch != Store::epoch) launch = {};
  Record(Kind::kThreadStart,
         {.java_thread = thread.current, .trace_key = launch.trace},
         {thread.current, launch.parent});
}

void OnEnding(Thread& thread) {
  Record(Kind::kThreadEnd, {.thread = &thread}, {thread.current});
  FreeEventWriter(thread);
  SetExcluded(thread.current, false);
}

void BeginStall(Thread& thread, Kind kind, int64_t timeout) {
  if (!IsCarrying(thread)) {
    platform_stall = {IsEnabled(kind) ? MonotonicNanoseconds() : 0, timeout};
  } else if (IsEnabled(kind) || IsEnabled(Kind::kVirtualThreadPinned)) {
    virtual_stalls.Put(IdOfThread(thread.current),
                       {MonotonicNanoseconds(), timeout});
  }
}

bool IsWorthRecording(Kind kind, int64_t start) {
  return start != 0 && IsEnabled(kind) &&
         MonotonicNanoseconds() - start >= SettingsOf(kind).threshold;
}

const char* Describe(Pinning pinning) {
  switch (pinning) {
    case Pinning::kCriticalSection:
      return "In critical section";
    case Pinning::kNative:
      return "Native or VM frame on stack";
    default:
      return "Unknown";
  }
}

// The frames are as they were, so what pinned the thread still does.
void RecordPinning(Thread& thread, int64_t start, const char* operation,
                   bool has_kept_carrier) {
  const Mount* mount = VirtualThreadMount(thread);
  if (mount == nullptr ||
      !IsWorthRecording(Kind::kVirtualThreadPinned, start)) {
    return;
  }
  const Pinning pinning = continuations::PinningOf(thread, *mount);
  if (pinning == Pinning::kNone && !has_kept_carrier) return;
  Record(Kind::kVirtualThreadPinned, {.thread = &thread, .start = start},
         {operation, Describe(pinning), thread.carrier});
}

Stall EndStall(Thread& thread, const char* operation) {
  if (!IsCarrying(thread)) return std::exchange(platform_stall, {});
  const Stall stall =
      virtual_stalls.Take(IdOfThread(thread.current)).value_or(Stall());
  RecordPinning(thread, stall.start, operation, /*has_kept_carrier=*/false);
  return stall;
}

// Null unless a platform thread woke a platform thread, and is still alive.
Ref Waker(const Thread& thread) {
  Ref found;
  if (IsCarrying(thread) || last_waker == nullptr) return found;
  ForEachThread([&](const Thread& each) {
    if (&each == last_waker) found = LoadRoot(each.carrier);
  });
  return found;
}

void OnEntered(Thread& thread, Handle object) {
  const int64_t start = EndStall(thread, "Contended monitor enter").start;
  if (!IsWorthRecording(Kind::kJavaMonitorEnter, start)) return;
  Record(Kind::kJavaMonitorEnter, {.thread = &thread, .start = start},
         {object->klass(), Waker(thread), object->header().hash()});
}

void OnWaited(Thread& thread, Handle object, bool has_timed_out) {
  const auto [start, timeout] = EndStall(thread, "Object.wait");
  if (!IsWorthRecording(Kind::kJavaMonitorWait, start) ||
      hidden_wait.HasInstance(*object)) {
    return;
  }
  Record(Kind::kJavaMonitorWait, {.thread = &thread, .start = start},
         {object->klass(), has_timed_out ? nullptr : Waker(thread), timeout,
          has_timed_out, object->header().hash()});
}

void OnParking(Thread& thread) {
  const bool is_timed =
      IsEnabled(Kind::kThreadPark) ||
      (IsCarrying(thread) && IsEnabled(Kind::kVirtualThreadPinned));
  platform_stall = {is_timed ? MonotonicNanoseconds() : 0};
}

// A virtual thread comes here only if it could not unmount.
void OnParked(Thread& thread, bool is_absolute, int64_t time) {
  const int64_t start = std::exchange(platform_stall, {}).start;
  if (IsCarrying(thread)) {
    RecordPinning(thread, start, "LockSupport.park", /*has_kept_carrier=*/true);
  }
  if (!IsWorthRecording(Kind::kThreadPark, start)) return;
  const Ref blocker = park_blocker.Get(thread.current);
  Record(
      Kind::kThreadPark, {.thread = &thread, .start = start},
      {blocker ? blocker.klass() : nullptr,
       is_absolute || time == 0 ? kNoTime : time, is_absolute ? time : kNoTime,
       blocker ? Address(blocker.address()).value() : 0});
}

}  // namespace

void ListenToThreads() {
  thread_events.launched.Listen(OnLaunched);
  thread_events.started.Listen(OnStarted);
  thread_events.ending.Listen(OnEnding);
  thread_events.parking.Listen(OnParking);
  thread_events.parked.Listen(OnParked);
  lock_events.contended.Listen([](Thread& thread, Handle /*object*/) {
    BeginStall(thread, Kind::kJavaMonitorEnter, 0);
  });
  lock_events.entered.Listen(OnEntered);
  lock_events.waiting.Listen(
      [](Thread& thread, Handle /*object*/, int64_t milliseconds) {
        BeginStall(thread, Kind::kJavaMonitorWait, milliseconds);
      });
  lock_events.waited.Listen(OnWaited);
}

}  // namespace tenon::vm::recorder
