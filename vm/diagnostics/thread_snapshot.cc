#include "vm/diagnostics/thread_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "vm/continuations/unmounted_waiter.h"
#include "vm/continuations/virtual_thread.h"
#include "vm/core/mount.h"
#include "vm/core/safepoints.h"
#include "vm/core/special_accesses.h"
#include "vm/diagnostics/heap_walk.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/stacks/frozen_stack.h"
#include "vm/stacks/java_frames.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

constexpr char kOwnable[] =
    "java/util/concurrent/locks/AbstractOwnableSynchronizer";

constinit KnownClass ownable_class(kOwnable);
constinit KnownField<Ref> exclusive_owner(kOwnable, "exclusiveOwnerThread");
constinit KnownField<Ref> park_blocker("java/lang/Thread", "parkBlocker");

// A blocked thread's monitor counts even if it has come free since.
bool AwaitsHeldMonitor(const ThreadSnapshot& snapshot) {
  return snapshot.status == ThreadStatus::kBlocked
             ? static_cast<bool>(snapshot.blocker)
             : snapshot.blocker && !snapshot.is_parked() &&
                   snapshot.blocker->header().is_locked();
}

}  // namespace

ThreadSnapshots::ThreadSnapshots(Thread& thread, const Wanted& wanted)
    : thread_(thread) {
  WakeDormantThreads(thread, wanted.ids);
  if (wanted.ids.size() == 1 && !wanted.synchronizers) {
    AddByErrand(wanted.ids.front(), wanted);
    if (snapshots_.empty() || !AwaitsHeldMonitor(snapshots_.front())) return;
    snapshots_.clear();
    by_id_.clear();
  }
  const StoppedWorld stopped(thread, "ThreadDump");
  SetSafeThreadsAside();  // A monitor may go on to ask about each in turn.
  const auto add = [&](Thread& each) { AddPlatformThread(each, wanted); };
  if (wanted.ids.empty()) ForEachThread(add);
  for (const int64_t id : wanted.ids) WithLiveThread(id, add);
  AddMonitorOwners();
  if (wanted.synchronizers) AddSynchronizers();
}

ThreadSnapshots::ThreadSnapshots(Thread& thread, Ref java_thread,
                                 IfUnmounted if_unmounted)
    : thread_(thread) {
  const Handle target = Keep(java_thread);
  const int64_t id = IdOfThread(java_thread);
  const Wanted wanted = {.ids = {&id, 1}, .hidden_frames = false};
  if (!IsVirtual(*target)) {
    WakeDormantThreads(thread, wanted.ids);
    AddByErrand(id, wanted);
    return;
  }
  const auto add = [&](Thread& each) { AddIfMountedOn(each, *target, wanted); };
  if (const Ref carrier = continuations::VirtualThread(*target).carrier()) {
    SendErrand(thread, IdOfThread(carrier), add);
  }
  if (!snapshots_.empty() || if_unmounted == IfUnmounted::kOmit) return;
  const StoppedWorld stopped(thread, "ThreadDump");
  SetSafeThreadsAside();
  ForEachThread(add);
  if (snapshots_.empty()) AddUnmounted(*target, wanted);
}

// A Local is quick to destroy only if it is the newest.
ThreadSnapshots::~ThreadSnapshots() {
  while (!kept_.empty()) kept_.pop_back();
}

Handle ThreadSnapshots::Keep(Ref object) {
  if (!object) return nullptr;
  return kept_.emplace_back(thread_, object);
}

void ThreadSnapshots::AddByErrand(int64_t id, const Wanted& wanted) {
  SendErrand(thread_, id,
             [&](Thread& each) { AddPlatformThread(each, wanted); });
}

void ThreadSnapshots::AddPlatformThread(Thread& each, const Wanted& wanted) {
  const Ref java_thread = LoadRoot(each.carrier);
  if (!java_thread ||
      StatusOfThread(java_thread) == ThreadStatus::kTerminated ||
      by_id_.contains(IdOfThread(java_thread))) {
    return;
  }
  Source source = {java_thread,
                   StatusOfThread(java_thread),
                   LoadRoot(each.awaited),
                   JavaFrames::OfCarrier(each),
                   {each.locks.bottom, each.locks.top}};
  // A carrier waits for its virtual thread.
  if (const Mount* mount = VirtualThreadMount(each)) {
    source.status = ThreadStatus::kWaiting;
    source.awaited = LoadRoot(each.current);
    source.locks = source.locks.first(mount->first_lock);
  }
  ThreadSnapshot& snapshot = Add(source, wanted);
  snapshot.os_id = each.os_id;
  snapshot.accounts = each.accounts;
}

void ThreadSnapshots::AddIfMountedOn(Thread& carrier, Ref java_thread,
                                     const Wanted& wanted) {
  const continuations::VirtualThread target(java_thread);
  const Mount* mount = VirtualThreadMount(carrier);
  if (mount == nullptr || LoadRoot(carrier.current) != java_thread ||
      target.status() == ThreadStatus::kTerminated) {
    return;
  }
  const Ref platform = LoadRoot(carrier.carrier);
  const Source source = {
      java_thread,
      target.is_running() ? StatusOfThread(platform) : target.status(),
      LoadRoot(carrier.awaited),
      JavaFrames::OfCurrent(carrier),
      {carrier.locks.bottom + mount->first_lock, carrier.locks.top}};
  Add(source, wanted).carrier = Keep(platform);
}

void ThreadSnapshots::AddUnmounted(Ref java_thread, const Wanted& wanted) {
  const continuations::VirtualThread target(java_thread);
  if (target.status() == ThreadStatus::kTerminated) return;
  const FrozenStack stack(target.continuation());
  const Waiter* waiter = continuations::UnmountedWaiter::Of(stack);
  Add({java_thread, target.status(),
       waiter != nullptr ? waiter->object() : nullptr,
       JavaFrames::Frozen(thread_, target.continuation()), stack.Locks()},
      wanted);
}

ThreadSnapshot& ThreadSnapshots::Add(const Source& source,
                                     const Wanted& wanted) {
  ThreadSnapshot& snapshot = snapshots_.emplace_front(
      ThreadSnapshot{.java_thread = Keep(source.java_thread),
                     .id = IdOfThread(source.java_thread),
                     .status = source.status});
  by_id_[snapshot.id] = &snapshot;
  snapshot.blocker =
      Keep(snapshot.is_parked() ? park_blocker.Get(source.java_thread)
                                : source.awaited);
  // Its lock has come free, and all that it waits for is a processor.
  if (snapshot.status == ThreadStatus::kBlocked && snapshot.blocker &&
      !snapshot.blocker->header().is_locked()) {
    snapshot.status = ThreadStatus::kRunnable;
    snapshot.blocker = nullptr;
  }
  if (snapshot.is_parked() && ownable_class.HasInstance(*snapshot.blocker)) {
    snapshot.blocker_owner = Keep(exclusive_owner.Get(*snapshot.blocker));
  }
  // Of the native methods, only those that call C have data.
  JavaFrame top;
  snapshot.is_in_native_code =
      JavaFrames(source.frames).Next(top) && top.method->native_data != nullptr;
  AddStack(source, wanted, snapshot);
  return snapshot;
}

// The frames own the lock stack's entries from the top down.
void ThreadSnapshots::AddStack(Source source, const Wanted& wanted,
                               ThreadSnapshot& snapshot) {
  auto entry = source.locks.rbegin();
  const auto take_locks = [&](size_t count, int32_t frame_depth) {
    for (; count > 0 && entry != source.locks.rend(); --count) {
      const Ref object = LoadRoot(entry++->object);
      if (object != source.awaited) {
        snapshot.monitors.push_back({Keep(object), frame_depth});
      }
    }
  };
  for (JavaFrame frame; source.frames.Next(frame);) {
    if (snapshot.frames.size() == wanted.depth) return;
    const bool is_locked_native = frame.method->native_data != nullptr &&
                                  frame.method->Is(classfile::kAccSynchronized);
    take_locks(is_locked_native ? 1 : frame.lock_count,
               static_cast<int32_t>(snapshot.frames.size()));
    if (wanted.hidden_frames || !frame.method->IsHidden()) {
      snapshot.frames.Add(frame);
    }
  }
  take_locks(SIZE_MAX, -1);
}

// A lock does not name its owner, so lock stacks have to be read. Many threads
// tend to wait for one, and may be asked about in turn; so that one comes
// first.
void ThreadSnapshots::AddMonitorOwners() {
  static constinit int64_t last_owner = 0;
  std::unordered_multimap<uint64_t, ThreadSnapshot*> waiters;
  for (ThreadSnapshot& snapshot : snapshots_) {
    if (AwaitsHeldMonitor(snapshot)) {
      waiters.emplace(snapshot.blocker->bits(), &snapshot);
    }
  }
  const auto search = [&](Thread& owner) {
    const Ref java_thread = LoadRoot(owner.carrier);
    for (LockStack::Entry& lock :
         std::span(owner.locks.bottom, owner.locks.top)) {
      const Ref object = LoadRoot(lock.object);
      if (!java_thread || object == LoadRoot(owner.awaited)) continue;
      for (auto [at, end] = waiters.equal_range(object.bits()); at != end;
           ++at) {
        at->second->blocker_owner = Keep(java_thread);
      }
      if (waiters.erase(object.bits()) != 0) {
        last_owner = IdOfThread(java_thread);
      }
    }
  };
  if (!waiters.empty()) WithLiveThread(last_owner, search);
  if (!waiters.empty()) ForEachThread(search);
}

void ThreadSnapshots::AddSynchronizers() {
  WalkHeap([&](Ref object) {
    if (!ownable_class.HasInstance(object)) return;
    const Ref owner = exclusive_owner.Get(object);
    const auto found = owner ? by_id_.find(IdOfThread(owner)) : by_id_.end();
    if (found != by_id_.end()) {
      found->second->synchronizers.push_back(Keep(object));
    }
  });
}

const ThreadSnapshot* ThreadSnapshots::Find(int64_t id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

// A thread waits for at most one other, so a path that meets itself is a cycle.
std::vector<ThreadSnapshots::Cycle> ThreadSnapshots::Deadlocks(
    bool with_synchronizers) const {
  const auto awaited_by = [&](const ThreadSnapshot& waiter) {
    const bool waits = waiter.status == ThreadStatus::kBlocked ||
                       (with_synchronizers && waiter.is_parked());
    return waits && waiter.blocker_owner
               ? Find(IdOfThread(*waiter.blocker_owner))
               : nullptr;
  };
  std::vector<Cycle> cycles;
  std::unordered_set<const ThreadSnapshot*> seen;
  for (const ThreadSnapshot& first : snapshots_) {
    Cycle path;
    const ThreadSnapshot* at = &first;
    for (; at != nullptr && seen.insert(at).second; at = awaited_by(*at)) {
      path.push_back(at);
    }
    path.erase(path.begin(), std::ranges::find(path, at));
    if (!path.empty()) cycles.push_back(std::move(path));
  }
  return cycles;
}

}  // namespace tenon::vm
