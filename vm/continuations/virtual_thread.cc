#include "vm/continuations/virtual_thread.h"

#include <atomic>
#include <utility>

#include "base/mutex.h"
#include "vm/core/class_group.h"
#include "vm/memory/memory.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::continuations {
namespace {

// The values of VirtualThread.state.
enum class State : int32_t {  // NOLINT(performance-enum-size)
  kNew = 0,
  kRunning = 2,
  kParked = 4,
  kPinned = 5,
  kTimedParked = 7,
  kTimedPinned = 8,
  kBlocking = 12,
  kBlocked = 13,
  kWaiting = 15,
  kWait = 16,
  kTimedWaiting = 17,
  kTimedWait = 18,
  kTerminated = 99,
};
constexpr int32_t kSuspendedBit = 1 << 8;

constexpr char kClass[] = "java/lang/VirtualThread";
constinit KnownField<Ref> cont(kClass, "cont");
constinit KnownField<Ref> carrier_thread(kClass, "carrierThread");
constinit KnownField<int32_t> state(kClass, "state");
constinit KnownField<int64_t> timeout(kClass, "timeout");
constinit KnownField<bool> notified(kClass, "notified");
constinit KnownField<bool> on_waiting_list(kClass, "onWaitingList");
constinit KnownField<Ref> next(kClass, "next");

std::atomic<State>& StateOf(Ref object) {
  return object.At<std::atomic<State>>(state.offset());
}

std::atomic<bool>& FlagOf(Ref object, KnownField<bool>& field) {
  return object.At<std::atomic<bool>>(field.offset());
}

// Holds an array, whose one element is the first of the threads to unblock.
// They are pushed one by one and taken all at once, which needs no lock.
constinit std::atomic<Root*> to_unblock = nullptr;
constinit Parker unblocker;

HeapSlot* FirstToUnblock() { return to_unblock.load()->Get().ElementSlot(0); }

}  // namespace

Ref VirtualThread::continuation() const { return cont.Get(object_); }

Ref VirtualThread::carrier() const { return carrier_thread.Get(object_); }

ThreadStatus VirtualThread::status() const {
  switch (
      State{static_cast<int32_t>(StateOf(object_).load()) & ~kSuspendedBit}) {
    case State::kNew:
      return ThreadStatus::kNew;
    case State::kParked:
    case State::kPinned:
      return ThreadStatus::kParked;
    case State::kTimedParked:
    case State::kTimedPinned:
      return ThreadStatus::kTimedParked;
    case State::kBlocking:
    case State::kBlocked:
      return ThreadStatus::kBlocked;
    case State::kWait:
      return ThreadStatus::kWaiting;
    case State::kTimedWait:
      return ThreadStatus::kTimedWaiting;
    case State::kTerminated:
      return ThreadStatus::kTerminated;
    default:
      return ThreadStatus::kRunnable;
  }
}

bool VirtualThread::is_running() const {
  return StateOf(object_) == State::kRunning;
}

void VirtualThread::BeginBlocking() const {
  StateOf(object_) = State::kBlocking;
}

void VirtualThread::BeginWaiting(int64_t milliseconds) const {
  FlagOf(object_, notified) = false;
  timeout.Set(object_, milliseconds);
  StateOf(object_) = milliseconds == 0 ? State::kWaiting : State::kTimedWaiting;
}

// In any other state, Java looks at the flag before it lets the thread wait.
void VirtualThread::Notify() const {
  FlagOf(object_, notified) = true;
  State seen = StateOf(object_);
  if (seen == State::kWait || seen == State::kTimedWait) {
    StateOf(object_).compare_exchange_strong(seen, State::kBlocked);
  }
}

void VirtualThread::Unblock() const {
  // The unblocker clears the flag before it looks at the thread.
  if (FlagOf(object_, on_waiting_list).exchange(true)) return;
  HeapSlot* const first = FirstToUnblock();
  for (Ref seen = memory::Load(first);;) {
    next.Set(object_, seen);
    const Ref expected =
        std::exchange(seen, memory::CompareAndExchange(first, seen, object_));
    if (seen == expected) break;
  }
  unblocker.Unpark();
}

bool PrepareToUnblock(Thread& thread) {
  if (to_unblock != nullptr) return true;
  Class* object_class = known::object.IfLoaded();
  const Ref array = NewArrayOf(thread, object_class, 1);
  if (!array) return false;
  Root* none = nullptr;
  to_unblock.compare_exchange_strong(none, object_class->group->Keep(array));
  return true;
}

Ref TakeThreadsToUnblock(Thread& thread) {
  while (true) {
    if (to_unblock != nullptr) {
      if (const Ref first = memory::Exchange(FirstToUnblock(), nullptr)) {
        return first;
      }
    }
    const SafeScope safe(thread);
    unblocker.Park();
  }
}

}  // namespace tenon::vm::continuations
