// Agents' own locks. Any OS thread may use one, in any phase. A thread never
// takes one while it is suspended, or the agent could not resume it.

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <optional>

#include "base/mutex.h"
#include "vm/core/known_field.h"
#include "vm/core/safepoints.h"
#include "vm/jvmti/request.h"
#include "vm/locks/thread_status.h"

namespace tenon::vm::jvmti {
namespace {

constinit KnownField<bool> interrupted("java/lang/Thread", "interrupted");

// Null unless it is a Java thread in native code, outside any pause.
Thread* CurrentJavaThread() {
  Thread* thread = Thread::Current();
  const bool is_free =
      thread != nullptr && thread->state == Thread::State::kSafe &&
      !IsHoldingOffPauses() && agents::phase == JVMTI_PHASE_LIVE;
  return is_free && thread->carrier ? thread : nullptr;
}

// A virtual thread's flag is mirrored in its carrier's.
bool TakeAnyInterrupt(Thread* thread) {
  if (thread == nullptr) return false;
  const jni::RunningScope running(*thread);
  if (!TakeInterrupt(*thread)) return false;
  interrupted.Set(thread->current, false);
  return true;
}

class RawMonitor {
 public:
  static RawMonitor* Of(jrawMonitorID id) {
    auto* monitor = reinterpret_cast<RawMonitor*>(id);
    return monitor != nullptr && monitor->magic_ == kMagic ? monitor : nullptr;
  }

  ~RawMonitor() { magic_ = 0; }

  bool is_own() const { return owner_ == pthread_self(); }
  bool is_free() const { return owner_ == 0; }

  void Enter() {
    if (!is_own()) Acquire();
    ++entries_;
  }

  void Exit() {
    if (--entries_ == 0) Release();
  }

  // Returns false if the thread is interrupted.
  bool Wait(Deadline deadline) {
    Thread* thread = CurrentJavaThread();
    Parker own_parker;
    Waiter waiter = {thread != nullptr ? thread->monitor_parker : own_parker};
    waiters_.push_back(&waiter);
    const int entries = std::exchange(entries_, 0);
    Release();
    bool is_interrupted = false;
    while (!waiter.is_notified && !deadline.HasPassed()) {
      is_interrupted = TakeAnyInterrupt(thread);
      if (is_interrupted) break;
      waiter.parker.Park(deadline);
    }
    Acquire();
    entries_ = entries;
    std::erase(waiters_, &waiter);
    if (is_interrupted && waiter.is_notified) Notify(/*all=*/false);
    return !is_interrupted;
  }

  void Notify(bool all) {
    for (bool more = true; more && !waiters_.empty(); more = all) {
      waiters_.front()->is_notified = true;
      waiters_.front()->parker.Unpark();
      waiters_.pop_front();
    }
  }

 private:
  static constexpr uint32_t kMagic = 0x7261'776d;

  struct Waiter {
    Parker& parker;
    std::atomic<bool> is_notified = false;
  };

  void Acquire() TENON_NO_LOCK_ANALYSIS {
    Thread* thread = CurrentJavaThread();
    for (mutex_.Lock(); thread != nullptr && thread->detour != nullptr;
         mutex_.Lock()) {
      mutex_.Unlock();
      const jni::RunningScope until_resumed(*thread);
    }
    owner_ = pthread_self();
  }

  void Release() TENON_NO_LOCK_ANALYSIS {
    owner_ = 0;
    mutex_.Unlock();
  }

  std::atomic<uint32_t> magic_ = kMagic;
  Mutex mutex_;
  std::atomic<pthread_t> owner_ = 0;
  // These two are the owner's.
  int entries_ = 0;
  std::deque<Waiter*> waiters_;
};

jvmtiError CreateRawMonitor(Environment& /*env*/, const char* /*name*/,
                            jrawMonitorID* id) {
  *id = reinterpret_cast<jrawMonitorID>(new RawMonitor);
  return JVMTI_ERROR_NONE;
}

jvmtiError DestroyRawMonitor(jvmtiEnv* /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = RawMonitor::Of(id);
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  if (!monitor->is_own() && !monitor->is_free()) {
    return JVMTI_ERROR_NOT_MONITOR_OWNER;
  }
  delete monitor;
  return JVMTI_ERROR_NONE;
}

jvmtiError RawMonitorEnter(jvmtiEnv* /*env*/, jrawMonitorID id) {
  RawMonitor* monitor = RawMonitor::Of(id);
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  monitor->Enter();
  return JVMTI_ERROR_NONE;
}

// `act` returns false for an interrupt.
jvmtiError AsOwner(jrawMonitorID id, const auto& act) {
  RawMonitor* monitor = RawMonitor::Of(id);
  if (monitor == nullptr) return JVMTI_ERROR_INVALID_MONITOR;
  if (!monitor->is_own()) return JVMTI_ERROR_NOT_MONITOR_OWNER;
  return act(*monitor) ? JVMTI_ERROR_NONE : JVMTI_ERROR_INTERRUPT;
}

jvmtiError RawMonitorExit(jvmtiEnv* /*env*/, jrawMonitorID id) {
  return AsOwner(id, [](RawMonitor& monitor) {
    monitor.Exit();
    return true;
  });
}

jvmtiError RawMonitorWait(jvmtiEnv* /*env*/, jrawMonitorID id,
                          jlong milliseconds) {
  constexpr jlong kLongest = INT64_MAX / 2 / kNanosecondsPerMillisecond;
  const Deadline deadline =
      milliseconds <= 0 ? Deadline::Never()
                        : Deadline::After(std::min(milliseconds, kLongest) *
                                          kNanosecondsPerMillisecond);
  return AsOwner(id,
                 [&](RawMonitor& monitor) { return monitor.Wait(deadline); });
}

template <bool all>
jvmtiError RawMonitorNotify(jvmtiEnv* /*env*/, jrawMonitorID id) {
  return AsOwner(id, [](RawMonitor& monitor) {
    monitor.Notify(all);
    return true;
  });
}

}  // namespace

void AddRawMonitorFunctions(FunctionTable& table) {
  table.CreateRawMonitor = Anywhere<CreateRawMonitor>;
  table.DestroyRawMonitor = DestroyRawMonitor;
  table.RawMonitorEnter = RawMonitorEnter;
  table.RawMonitorExit = RawMonitorExit;
  table.RawMonitorNotify = RawMonitorNotify<false>;
  table.RawMonitorNotifyAll = RawMonitorNotify<true>;
  table.RawMonitorWait = RawMonitorWait;
}

}  // namespace tenon::vm::jvmti
