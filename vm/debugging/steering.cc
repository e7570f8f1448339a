// A thread is suspended by a *detour*, which it takes at its next safepoint. A
// carrier is suspended only once its virtual thread has left it, so that a
// debugger can resume that thread alone.

#include "vm/debugging/steering.h"

#include <algorithm>
#include <atomic>

#include "vm/compiler/debugging.h"
#include "vm/continuations/debugging.h"
#include "vm/core/mount.h"
#include "vm/core/safepoints.h"
#include "vm/interpreter/watching.h"
#include "vm/locks/monitors.h"

namespace tenon::vm::debugging {
namespace {

using agents::Bits;
using watching::Level;

constinit ConditionVariable resumed;
constinit bool are_virtual_suspended TENON_GUARDED_BY(records_mutex) = false;

bool IsSuspendedLocked(ThreadKey key) TENON_REQUIRES(records_mutex) {
  const bool by_default = key.is_virtual && are_virtual_suspended;
  const Record* record = FindRecord(key);
  return record != nullptr ? record->is_suspended.value_or(by_default)
                           : by_default;
}

void WaitFor(Thread& thread, ThreadKey key) {
  while (IsSuspended(key)) {
    // It may have been woken to take a lock, and those behind it count on that.
    if (thread.awaited) WakeContender(thread, thread.awaited);
    const SafeScope safe(thread);
    const MutexLock lock(records_mutex);
    while (IsSuspendedLocked(key)) resumed.Wait(records_mutex);
  }
}

Level LevelFor(uint64_t events) {
  if ((events & Bits(JVMTI_EVENT_SINGLE_STEP)) != 0) {
    return Level::kInstructions;
  }
  if ((events & Bits(JVMTI_EVENT_METHOD_ENTRY, JVMTI_EVENT_METHOD_EXIT)) != 0) {
    return Level::kCalls;
  }
  return Level::kNone;
}

Level LevelFor(const Record& record) {
  if (record.early_return || record.call_to_repeat ||
      record.exception_to_throw) {
    return Level::kInstructions;
  }
  Level level = record.changes.empty() ? Level::kNone : Level::kReturns;
  for (const auto& [env, use] : record.uses) {
    const bool is_watched =
        (use.events & kWatchedEvents) != 0 || !use.frame_pops.empty();
    level = std::max({level, LevelFor(use.events),
                      is_watched ? Level::kReturns : Level::kNone});
  }
  return level;
}

// `key` is what the thread runs, or is about to.
void SteerFor(Thread& thread, ThreadKey key) {
  Level level = Level::kNone;
  if (thread.carrier && agents::phase == JVMTI_PHASE_LIVE) {
    agents::ForEachEnvironment([&](const Environment& env) {
      level = std::max(level, LevelFor(env.events));
    });
  }
  ReadRecord(key, [&](const Record& record) {
    level = std::max(level, LevelFor(record));
  });
  // A carrier comes to the watcher soon after its virtual thread has left.
  if (key.is_virtual) {
    ReadRecord(ThreadKey::OfCarrier(thread), [&](const Record& record) {
      if (record.is_suspended == true) level = std::max(level, Level::kReturns);
      level = std::max(level, LevelFor(record));
    });
  }
  watching::SetLevel(thread, level);
}

void OnMounting(Thread& thread) {
  const ThreadKey key = ThreadKey::Of(thread.current);
  WaitFor(thread, key);
  SteerFor(thread, key);
}

}  // namespace

void BeginSteering() { continuations::before_mount = OnMounting; }

void Steer(Thread& thread) { SteerFor(thread, ThreadKey::RunningOn(thread)); }

void SteerAndInterpret(const Stack& stack) {
  if (stack.thread() == nullptr) return;
  Steer(*stack.thread());
  compiler::InterpretFrames(*stack.thread());
}

void SteerAll(Thread& current) {
  ForEachThreadInTurn(current, [](Thread& each) { Steer(each); });
}

bool IsSuspended(ThreadKey key) {
  const MutexLock lock(records_mutex);
  return IsSuspendedLocked(key);
}

void WaitWhileSuspended(Thread& thread) {
  WaitFor(thread, ThreadKey::RunningOn(thread));
}

jvmtiError Suspend(Thread& current, Handle java_thread) {
  return VisitStack(current, java_thread, [&](const Stack& stack) {
    if (IsSuspended(stack.key())) return JVMTI_ERROR_THREAD_SUSPENDED;
    EditRecord(stack.key(), [](Record& record) { record.is_suspended = true; });
    if (stack.thread() != nullptr && stack.thread() != &current) {
      stack.thread()->detour = WaitWhileSuspended;
    }
    if (stack.is_covered()) SteerAndInterpret(stack);
    return JVMTI_ERROR_NONE;
  });
}

jvmtiError Resume(Ref java_thread) {
  if (!IsAlive(java_thread)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  const ThreadKey key = ThreadKey::Of(java_thread);
  jvmtiError result = JVMTI_ERROR_THREAD_NOT_SUSPENDED;
  EditRecord(key, [&](Record& record) TENON_NO_LOCK_ANALYSIS {
    if (!IsSuspendedLocked(key)) return;
    result = JVMTI_ERROR_NONE;
    record.is_suspended.reset();
    if (IsSuspendedLocked(key)) record.is_suspended = false;
  });
  resumed.NotifyAll();
  return result;
}

void SetAllVirtualSuspended(Thread& current, bool is_suspended,
                            std::span<const ThreadKey> others) {
  const StoppedWorld stopped(current, "SuspendVirtualThreads");
  for (const ThreadKey key : others) {
    const bool stays_suspended = IsSuspended(key);
    EditRecord(key,
               [&](Record& record) { record.is_suspended = stays_suspended; });
  }
  {
    const MutexLock lock(records_mutex);
    are_virtual_suspended = is_suspended;
    EditAllRecords([&](int64_t id, Record& record) {
      if (record.is_virtual &&
          std::ranges::count(others, id, &ThreadKey::id) == 0) {
        record.is_suspended.reset();
      }
    });
  }
  resumed.NotifyAll();
  ForEachThread([&](Thread& each) {
    if (is_suspended && &each != &current &&
        VirtualThreadMount(each) != nullptr) {
      each.detour = WaitWhileSuspended;
    }
  });
}

}  // namespace tenon::vm::debugging
