// The functions that concern objects' locks.

#include <algorithm>
#include <vector>

#include "vm/core/special_accesses.h"
#include "vm/debugging/stacks.h"
#include "vm/jvmti/request.h"
#include "vm/jvmti/thread_states.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::Stack;

// The frames own the entries from the newest on. JNI's are left, with depth -1.
std::vector<jvmtiMonitorStackDepthInfo> OwnedBy(const Request& request,
                                                const Stack& stack) {
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  std::vector<LockStack::Entry> locks = stack.Locks();
  std::vector<Ref> passed = {stack.Awaited()};
  const auto take = [&](size_t count, jint depth) {
    const size_t first = locks.size() - std::min(count, locks.size());
    for (size_t i = first; i < locks.size(); ++i) {
      const Ref object = LoadRoot(locks[i].object);
      if (std::ranges::count(passed, object) != 0) continue;
      passed.push_back(object);
      owned.push_back({request.Give(object), depth});
    }
    locks.resize(first);
  };
  jint depth = 0;
  stack.ForEachActivation([&](const debugging::Activation& each) {
    const bool is_locked_native = each.is_native() &&
                                  each.method->native_data != nullptr &&
                                  each.method->Is(classfile::kAccSynchronized);
    take(is_locked_native ? 1 : each.lock_count, depth++);
    return true;
  });
  take(locks.size(), -1);
  return owned;
}

jvmtiError FindOwned(const Request& request, jthread given,
                     std::vector<jvmtiMonitorStackDepthInfo>& owned) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  return debugging::VisitStack(request.thread(), target,
                               [&](const Stack& stack) {
                                 owned = OwnedBy(request, stack);
                                 return JVMTI_ERROR_NONE;
                               });
}

jvmtiError GetOwnedMonitorStackDepthInfo(const Request& request, jthread thread,
                                         jint* count,
                                         jvmtiMonitorStackDepthInfo** result) {
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  if (const jvmtiError error = FindOwned(request, thread, owned)) return error;
  return GiveArray(owned, count, result);
}

jvmtiError GetOwnedMonitorInfo(const Request& request, jthread thread,
                               jint* count, jobject** result) {
  std::vector<jvmtiMonitorStackDepthInfo> owned;
  if (const jvmtiError error = FindOwned(request, thread, owned)) return error;
  std::vector<jobject> objects(owned.size());
  std::ranges::transform(owned, objects.begin(),
                         &jvmtiMonitorStackDepthInfo::monitor);
  return GiveArray(objects, count, result);
}

jvmtiError GetCurrentContendedMonitor(const Request& request, jthread given,
                                      jobject* result) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  return debugging::VisitStack(
      request.thread(), target, [&](const Stack& stack) {
        *result = request.Give(stack.Status() == ThreadStatus::kBlocked
                                   ? stack.Awaited()
                                   : nullptr);
        return JVMTI_ERROR_NONE;
      });
}

// By the specification, it leaves virtual threads out.
jvmtiError GetObjectMonitorUsage(const Request& request, jobject given,
                                 jvmtiMonitorUsage* usage) {
  const StoppedWorld stopped(request.thread(), "GetObjectMonitorUsage");
  const Ref object = jni::Resolve(given);
  if (!object) return JVMTI_ERROR_INVALID_OBJECT;
  *usage = {};
  std::vector<jthread> blocked;
  std::vector<jthread> waiting;
  for (const Ref each : PlatformThreads()) {
    const Stack stack = Stack::Of(request.thread(), each);
    if (stack.Awaited() == object) {
      (stack.Status() == ThreadStatus::kBlocked ? blocked : waiting)
          .push_back(request.Give(each));
      continue;
    }
    for (const LockStack::Entry& lock : stack.Locks()) {
      if (LoadRoot(lock.object) == object && usage->entry_count++ == 0) {
        usage->owner = request.Give(each);
      }
    }
  }
  GiveArray(blocked, &usage->waiter_count, &usage->waiters);
  return GiveArray(waiting, &usage->notify_waiter_count,
                   &usage->notify_waiters);
}

}  // namespace

void AddLockFunctions(FunctionTable& table) {
  table.GetCurrentContendedMonitor =
      InVm<GetCurrentContendedMonitor, Can::kGetContendedMonitor>;
  table.GetObjectMonitorUsage =
      InVm<GetObjectMonitorUsage, Can::kGetMonitorInfo>;
  table.GetOwnedMonitorInfo = InVm<GetOwnedMonitorInfo, Can::kGetOwnedMonitors>;
  table.GetOwnedMonitorStackDepthInfo =
      InVm<GetOwnedMonitorStackDepthInfo, Can::kGetMonitorDepths>;
}

}  // namespace tenon::vm::jvmti
