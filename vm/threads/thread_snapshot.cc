#include "vm/threads/thread_snapshot.h"

#include <algorithm>
#include <unordered_set>

#include "vm/core/known.h"
#include "vm/core/objects.h"
#include "vm/core/special_accesses.h"
#include "vm/management/heap_walk.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm {
namespace {

constexpr char kOwnable[] =
    "java/util/concurrent/locks/AbstractOwnableSynchronizer";

constinit KnownClass ownable_class(kOwnable);
constinit KnownField<Ref> exclusive_owner(kOwnable, "exclusiveOwnerThread");
constinit KnownField<Ref> park_blocker("java/lang/Thread", "parkBlocker");

}  // namespace

ThreadSnapshots::ThreadSnapshots(Thread& thread, const Wanted& wanted)
    : thread_(thread) {
  const std::unordered_set<int64_t> ids(wanted.ids.begin(), wanted.ids.end());
  const StoppedWorld stopped(thread);
  ForEachThread([&](Thread& each) {
    const Ref java_thread = LoadRoot(each.carrier);
    if (java_thread &&
        StatusOfThread(java_thread) != ThreadStatus::kTerminated &&
        (ids.empty() || ids.contains(IdOfThread(java_thread)))) {
      Add(each, wanted);
    }
  });
  AddMonitorOwners();
  if (wanted.synchronizers) AddSynchronizers();
}

// A Local is quick to destroy only if it is the newest.
ThreadSnapshots::~ThreadSnapshots() {
  while (!kept_.empty()) kept_.pop_back();
}

Handle ThreadSnapshots::Keep(Ref object) {
  if (!object) return nullptr;
  return kept_.emplace_back(thread_, object);
}

void ThreadSnapshots::Add(Thread& target, const Wanted& wanted) {
  const Ref java_thread = LoadRoot(target.carrier);
  ThreadSnapshot& snapshot = snapshots_.emplace_front(
      ThreadSnapshot{.java_thread = Keep(java_thread),
                     .id = IdOfThread(java_thread),
                     .os_id = target.os_id,
                     .status = StatusOfThread(java_thread),
                     .accounts = target.accounts});
  by_id_[snapshot.id] = &snapshot;
  snapshot.blocker = Keep(snapshot.is_parked() ? park_blocker.Get(java_thread)
                                               : LoadRoot(target.awaited));
  if (snapshot.is_parked() && ownable_class.HasInstance(*snapshot.blocker)) {
    snapshot.blocker_owner = Keep(exclusive_owner.Get(*snapshot.blocker));
  }
  // Of the native methods, only those that call C have data.
  JavaFrame top;
  snapshot.is_in_native_code =
      JavaFrames(target).Next(top) && top.method->native_data != nullptr;
  AddStack(target, wanted, snapshot);
}

// The frames own the lock stack's entries from the top down.
void ThreadSnapshots::AddStack(Thread& target, const Wanted& wanted,
                               ThreadSnapshot& snapshot) {
  const Ref given_up = LoadRoot(target.awaited);
  LockStack::Entry* entry = target.locks.top;
  const auto take_locks = [&](size_t count, int32_t frame_depth) {
    for (; count > 0 && entry != target.locks.bottom; --count) {
      const Ref object = LoadRoot((--entry)->object);
      if (object != given_up) {
        snapshot.monitors.push_back({Keep(object), frame_depth});
      }
    }
  };
  JavaFrames frames(target);
  for (JavaFrame frame; frames.Next(frame);) {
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

// A lock does not name its owner, so every lock stack has to be read.
void ThreadSnapshots::AddMonitorOwners() {
  std::unordered_multimap<uint32_t, ThreadSnapshot*> waiters;
  for (ThreadSnapshot& snapshot : snapshots_) {
    if (snapshot.blocker && !snapshot.is_parked()) {
      waiters.emplace(snapshot.blocker->bits(), &snapshot);
    }
  }
  if (waiters.empty()) return;
  ForEachThread([&](Thread& owner) {
    for (LockStack::Entry& lock :
         std::span(owner.locks.bottom, owner.locks.top)) {
      const Ref object = LoadRoot(lock.object);
      if (lock.recursive != 0 || object == LoadRoot(owner.awaited)) continue;
      for (auto [at, end] = waiters.equal_range(object.bits()); at != end;
           ++at) {
        at->second->blocker_owner = Keep(LoadRoot(owner.carrier));
      }
    }
  });
}

void ThreadSnapshots::AddSynchronizers() {
  management::WalkHeap([&](Ref object) {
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
