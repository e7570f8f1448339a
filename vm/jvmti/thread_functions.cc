// The functions that concern threads and their groups.

#include <span>
#include <unordered_map>
#include <vector>

#include "vm/core/known_field.h"
#include "vm/core/string_chars.h"
#include "vm/debugging/frames.h"
#include "vm/debugging/steering.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/request.h"
#include "vm/jvmti/thread_states.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::Stack;
using debugging::ThreadKey;

constexpr char kThread[] = "java/lang/Thread";
constexpr char kHolder[] = "java/lang/Thread$FieldHolder";
constexpr char kGroup[] = "java/lang/ThreadGroup";

constinit KnownField<Ref> thread_holder(kThread, "holder");
constinit KnownField<Ref> context_loader(kThread, "contextClassLoader");
constinit KnownField<bool> interrupted(kThread, "interrupted");
constinit KnownField<Ref> holder_group(kHolder, "group");
constinit KnownField<int32_t> holder_priority(kHolder, "priority");
constinit KnownMethod interrupt(kThread, "interrupt", "()V");
constinit KnownMethod virtual_group(kThread, "virtualThreadGroup",
                                    "()Ljava/lang/ThreadGroup;");
constinit KnownClass group_class(kGroup);
constinit KnownField<Ref> group_parent(kGroup, "parent");
constinit KnownField<Ref> group_name(kGroup, "name");
constinit KnownField<int32_t> group_priority(kGroup, "maxPriority");
constinit KnownField<bool> group_daemon(kGroup, "daemon");
constinit KnownMethod subgroups(kGroup, "subgroupsAsArray",
                                "()[Ljava/lang/ThreadGroup;");

Ref GroupOf(Ref platform_thread) {
  return holder_group.Get(thread_holder.Get(platform_thread));
}

jvmtiError GetCurrentThread(const Request& request, jthread* result) {
  *result = request.Give(debugging::JavaThreadOn(request.thread()));
  return JVMTI_ERROR_NONE;
}

jvmtiError GetAllThreads(const Request& request, jint* count,
                         jthread** result) {
  std::vector<jthread> threads;
  for (const Ref each : PlatformThreads()) {
    threads.push_back(request.Give(each));
  }
  return GiveArray(threads, count, result);
}

jvmtiError GetThreadState(const Request& request, jthread given, jint* state) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if (debugging::VisitStack(request.thread(), target, [&](const Stack& stack) {
        *state = StateOf(stack, *target);
        return JVMTI_ERROR_NONE;
      }) != JVMTI_ERROR_NONE) {
    *state = StateOfLifeless(*target);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError GetThreadInfo(const Request& request, jthread given,
                         jvmtiThreadInfo* info) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  const bool is_virtual = IsVirtual(*target);
  Ref group;
  if (StateOfLifeless(*target) != JVMTI_THREAD_STATE_TERMINATED) {
    group = is_virtual ? virtual_group.Call<Ref>(request.thread())
                       : GroupOf(*target);
  }
  *info = {.name = NewText(NameOfThread(*target)),
           .priority = is_virtual ? jint{JVMTI_THREAD_NORM_PRIORITY}
                                  : PriorityOf(*target),
           .is_daemon = is_virtual || IsDaemon(*target),
           .thread_group = request.Give(group),
           .context_class_loader = request.Give(context_loader.Get(*target))};
  return JVMTI_ERROR_NONE;
}

jvmtiError Suspend(const Request& request, jthread given) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  debugging::InstallWatcher();
  return debugging::Suspend(request.thread(), target);
}

jvmtiError SuspendThread(const Request& request, jthread given) {
  const jvmtiError error = Suspend(request, given);
  debugging::WaitWhileSuspended(request.thread());
  return error;
}

jvmtiError ResumeThread(const Request& request, jthread given) {
  const ThreadArgument target(request, given);
  return given != nullptr && target.is_valid() ? debugging::Resume(*target)
                                               : JVMTI_ERROR_INVALID_THREAD;
}

// A thread that is in its own list waits once it has seen to the others.
template <auto act>
jvmtiError ForEachInList(const Request& request, jint count,
                         const jthread* list, jvmtiError* results) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (jint i = 0; i < count; ++i) {
    results[i] =
        list[i] != nullptr ? act(request, list[i]) : JVMTI_ERROR_INVALID_THREAD;
  }
  debugging::WaitWhileSuspended(request.thread());
  return JVMTI_ERROR_NONE;
}

template <bool is_suspended>
jvmtiError SetAllVirtual(const Request& request, jint count,
                         const jthread* exceptions) {
  if (!request.env.Has(Can::kSupportVirtualThreads)) {
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  }
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (count > 0 && exceptions == nullptr) return JVMTI_ERROR_NULL_POINTER;
  std::vector<ThreadKey> others;
  for (jthread each : std::span(exceptions, count)) {
    const Ref object = jni::Resolve(each);
    if (!IsVirtual(object)) return JVMTI_ERROR_INVALID_THREAD;
    if (debugging::IsAlive(object)) others.push_back(ThreadKey::Of(object));
  }
  debugging::InstallWatcher();
  debugging::SetAllVirtualSuspended(request.thread(), is_suspended, others);
  debugging::WaitWhileSuspended(request.thread());
  return JVMTI_ERROR_NONE;
}

// Java's own method could wait for a lock that a suspended thread has.
void InterruptPlatformThread(Ref java_thread) {
  interrupted.Set(java_thread, true);
  WithLiveThread(java_thread, [](Thread& target) {
    target.parker.Unpark();
    target.monitor_parker.Unpark();
  });
}

jvmtiError InterruptThread(const Request& request, jthread given) {
  const ThreadArgument target(request, given);
  if (given == nullptr || !target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if (!debugging::IsAlive(*target)) return JVMTI_ERROR_THREAD_NOT_ALIVE;
  if (IsVirtual(*target)) {
    interrupt.CallVirtual(request.thread(), target);
  } else {
    InterruptPlatformThread(*target);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError StopThread(const Request& request, jthread given,
                      jobject throwable) {
  const ThreadArgument target(request, given);
  const Local exception(request.thread(), jni::Resolve(throwable));
  if (given == nullptr || !target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if (!known::throwable.HasInstance(*exception)) {
    return JVMTI_ERROR_INVALID_OBJECT;
  }
  debugging::InstallWatcher();
  const jvmtiError error =
      debugging::ThrowIn(request.thread(), target, exception);
  // It may be asleep.
  if (error == JVMTI_ERROR_NONE && !IsVirtual(*target)) {
    InterruptPlatformThread(*target);
  }
  return error;
}

// What agents' threads are to run, until they have started.
class AgentTasks {
 public:
  struct Task {
    Environment* env;
    jvmtiStartFunction function;
    const void* argument;
  };

  static void Put(Ref java_thread, Task task) {
    const MutexLock lock(mutex_);
    ByThread()[IdOfThread(java_thread)] = task;
  }

  static Task Take(Ref java_thread) {
    const MutexLock lock(mutex_);
    return ByThread().extract(IdOfThread(java_thread)).mapped();
  }

 private:
  static std::unordered_map<int64_t, Task>& ByThread() {
    static auto& tasks = *new std::unordered_map<int64_t, Task>;
    return tasks;
  }

  static constinit inline Mutex mutex_;
};

void RunAgentTask(Thread& own) {
  const AgentTasks::Task task = AgentTasks::Take(own.carrier);
  agents::Upcall(own).Run([&](JNIEnv* jni) {
    task.function(task.env, jni, const_cast<void*>(task.argument));
  });
}

jvmtiError RunAgentThread(const Request& request, jthread given,
                          jvmtiStartFunction function, const void* argument,
                          jint priority) {
  const ThreadArgument target(request, given);
  if (given == nullptr || !target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if (IsVirtual(*target)) return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  if (StatusOfThread(*target) != ThreadStatus::kNew) {
    return JVMTI_ERROR_INVALID_THREAD;
  }
  if (priority < JVMTI_THREAD_MIN_PRIORITY ||
      priority > JVMTI_THREAD_MAX_PRIORITY) {
    return JVMTI_ERROR_INVALID_PRIORITY;
  }
  holder_priority.Set(thread_holder.Get(*target), priority);
  AgentTasks::Put(*target, {&request.env, function, argument});
  StartAgentThread(request.thread(), target, RunAgentTask);
  if (!request.thread().has_exception()) return JVMTI_ERROR_NONE;
  AgentTasks::Take(*target);
  return JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError GetThreadCpuTime(const Request& request, jthread given,
                            jlong* nanoseconds) {
  const ThreadArgument target(request, given);
  if (!target.is_valid()) return JVMTI_ERROR_INVALID_THREAD;
  if (IsVirtual(*target)) return JVMTI_ERROR_UNSUPPORTED_OPERATION;
  jvmtiError result = JVMTI_ERROR_THREAD_NOT_ALIVE;
  WithLiveThread(*target, [&](const Thread& thread) {
    *nanoseconds = CpuTimeOf(thread.os_id, CpuTime::kAll);
    result = JVMTI_ERROR_NONE;
  });
  return result;
}

jvmtiError GetCurrentThreadCpuTime(const Request& request, jlong* nanoseconds) {
  return GetThreadCpuTime(request, nullptr, nanoseconds);
}

jvmtiError GetTopThreadGroups(const Request& request, jint* count,
                              jthreadGroup** groups) {
  return GiveArray({request.Give(SystemThreadGroup())}, count, groups);
}

jvmtiError GetThreadGroupInfo(const Request& request, jthreadGroup given,
                              jvmtiThreadGroupInfo* info) {
  const Ref group = jni::Resolve(given);
  if (!group_class.HasInstance(group)) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Ref name = group_name.Get(group);
  *info = {.parent = request.Give(group_parent.Get(group)),
           .name = name ? NewText(ToUtf8(name)) : nullptr,
           .max_priority = group_priority.Get(group),
           .is_daemon = group_daemon.Get(group)};
  return JVMTI_ERROR_NONE;
}

jvmtiError GetThreadGroupChildren(const Request& request, jthreadGroup given,
                                  jint* thread_count, jthread** threads,
                                  jint* group_count, jthreadGroup** groups) {
  const Local group(request.thread(), jni::Resolve(given));
  if (!group_class.HasInstance(*group)) return JVMTI_ERROR_INVALID_THREAD_GROUP;
  const Ref array = subgroups.Call<Ref>(request.thread(), group);
  if (!array) return JVMTI_ERROR_OUT_OF_MEMORY;
  std::vector<jobject> children(array.length());
  for (int32_t i = 0; i < array.length(); ++i) {
    children[i] = request.Give(ElementAt(array, i));
  }
  GiveArray(children, group_count, groups);
  children.clear();
  for (const Ref each : PlatformThreads()) {
    if (GroupOf(each) == *group) children.push_back(request.Give(each));
  }
  return GiveArray(children, thread_count, threads);
}

}  // namespace

void AddThreadFunctions(FunctionTable& table) {
  table.GetAllThreads = InVm<GetAllThreads>;
  table.GetCurrentThread = InVm<GetCurrentThread>;
  table.GetCurrentThreadCpuTime =
      InVm<GetCurrentThreadCpuTime, Can::kGetOwnCpuTime>;
  table.GetThreadCpuTime = InVm<GetThreadCpuTime, Can::kGetCpuTime>;
  table.GetThreadGroupChildren = InVm<GetThreadGroupChildren>;
  table.GetThreadGroupInfo = InVm<GetThreadGroupInfo>;
  table.GetThreadInfo = InVm<GetThreadInfo>;
  table.GetThreadState = InVm<GetThreadState>;
  table.GetTopThreadGroups = InVm<GetTopThreadGroups>;
  table.InterruptThread = InVm<InterruptThread, Can::kSignalThread>;
  table.ResumeAllVirtualThreads =
      InVm<SetAllVirtual<false>, Can::kSuspend, Nulls::kAllowed>;
  table.ResumeThread = InVm<ResumeThread, Can::kSuspend>;
  table.ResumeThreadList = InVm<ForEachInList<ResumeThread>, Can::kSuspend>;
  table.RunAgentThread = InVm<RunAgentThread>;
  table.StopThread = InVm<StopThread, Can::kSignalThread>;
  table.SuspendAllVirtualThreads =
      InVm<SetAllVirtual<true>, Can::kSuspend, Nulls::kAllowed>;
  table.SuspendThread = InVm<SuspendThread, Can::kSuspend>;
  table.SuspendThreadList = InVm<ForEachInList<Suspend>, Can::kSuspend>;
}

}  // namespace tenon::vm::jvmti
