#include "vm/threads/java_thread.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "base/virtual_memory.h"
#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"
#include "vm/core/loader.h"
#include "vm/core/safepoints.h"
#include "vm/core/special_accesses.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/threads/events.h"

namespace tenon::vm {
namespace {

constexpr const char* kThread = "java/lang/Thread";
constexpr const char* kHolder = "java/lang/Thread$FieldHolder";
constexpr const char* kGroup = "java/lang/ThreadGroup";

constinit KnownClass virtual_thread_class("java/lang/BaseVirtualThread");
constinit KnownField<int64_t> eetop(kThread, "eetop");
constinit KnownField<int64_t> thread_id(kThread, "tid");
constinit KnownField<Ref> thread_name(kThread, "name");
constinit KnownField<Ref> thread_holder(kThread, "holder");
constinit KnownField<bool> holder_daemon(kHolder, "daemon");
constinit KnownField<int32_t> holder_priority(kHolder, "priority");
constinit KnownField<int64_t> holder_stack_size(kHolder, "stackSize");
constinit KnownField<int32_t> holder_status(kHolder, "threadStatus");

constinit KnownMethod construct_named(
    kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
constinit KnownMethod construct_unnamed(
    kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
constinit KnownMethod run_thread(kThread, "run", "()V");
constinit KnownMethod dispatch_uncaught(kThread, "dispatchUncaughtException",
                                        "(Ljava/lang/Throwable;)V");
constinit KnownMethod exit_thread(kThread, "exit", "()V");
constinit KnownMethod new_system_group(kGroup, "<init>", "()V");
constinit KnownMethod new_group(kGroup, "<init>",
                                "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");

constexpr Bytes kSmallestStack = KiB(64);

Root* system_group;
Root* main_group;

// Counts the live threads that are no daemons.
class UserThreads {
 public:
  void Add() {
    const MutexLock lock(mutex_);
    ++count_;
  }
  void Remove() {
    const MutexLock lock(mutex_);
    --count_;
    changed_.NotifyAll();
  }
  void AwaitAtMost(int count) {
    const MutexLock lock(mutex_);
    while (count_ > count) changed_.Wait(mutex_);
  }

 private:
  Mutex mutex_;
  ConditionVariable changed_;
  int count_ TENON_GUARDED_BY(mutex_) = 0;
};
constinit UserThreads user_threads;

constinit Mutex counts_mutex;
constinit ThreadCounts counts TENON_GUARDED_BY(counts_mutex);
// Null until someone first asks for a thread by its identifier.
constinit std::unordered_map<int64_t, Thread*>* threads_by_id
    TENON_GUARDED_BY(counts_mutex) = nullptr;

// A Thread is freed soon after `eetop` is cleared. So that field is cleared
// under a lock which whoever follows it holds too, and which outlives both.
Mutex& LifetimeLock(const Thread* thread) {
  struct alignas(kCacheLineSize) Stripe {
    Mutex mutex;
  };
  static constinit std::array<Stripe, 31> stripes;
  return stripes[Address(thread).value() / alignof(Thread) % stripes.size()]
      .mutex;
}

std::atomic<char*>& LinkOf(Ref java_thread) {
  return java_thread.At<std::atomic<char*>>(eetop.offset());
}

Thread* LinkedTo(Ref java_thread) {
  char* link = LinkOf(java_thread);
  return link != nullptr ? reinterpret_cast<Thread*>(link - kLinkOffset)
                         : nullptr;
}

void Link(Thread& thread, Ref java_thread) {
  thread.current = java_thread;
  thread.carrier = java_thread;
  LinkOf(java_thread) = reinterpret_cast<char*>(&thread) + kLinkOffset;
  const MutexLock lock(counts_mutex);
  if (threads_by_id != nullptr) {
    (*threads_by_id)[IdOfThread(java_thread)] = &thread;
  }
  ++counts.started;
  counts.peak = std::max(counts.peak, ++counts.live);
  counts.daemons += IsDaemon(java_thread) ? 1 : 0;
}

constinit std::atomic<uint64_t> allocated_bytes = 0;

// A thread changes its allocation buffer a word at a time, so only it or its
// errand can read that.
void CountAllocation(Thread& thread) {
  allocated_bytes +=
      thread.accounts.TakeNewlyAllocated(thread.mutator.allocated_bytes());
}

void Unlink(Thread& thread, Ref java_thread) {
  const MutexLock lock(counts_mutex);
  if (threads_by_id != nullptr) threads_by_id->erase(IdOfThread(java_thread));
  --counts.live;
  counts.daemons -= IsDaemon(java_thread) ? 1 : 0;
  const MutexLock lifetime(LifetimeLock(&thread));
  LinkOf(java_thread) = nullptr;
}

Bytes StackSizeFor(Ref java_thread) {
  const int64_t wish = holder_stack_size.Get(thread_holder.Get(java_thread));
  const Bytes size = wish > 0 ? Bytes(wish) : options().stack_size;
  return std::max(size, kSmallestStack) + Thread::kStackSlack;
}

// A program can recover from a thread that is refused, but the VM cannot from a
// table or an arena. So under `ulimit -v`, stacks must leave some room.
bool LeavesAddressesForVm(Bytes stack_size) {
  static const bool is_limited = AddressSpaceLimit().has_value();
  return !is_limited || VirtualMemory::Reserve(stack_size + MiB(48));
}

constinit std::atomic<void (*)(Thread&)> agent_body = nullptr;

void RunJavaThread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  thread.AttachToThisStack();
  thread_events.started.Post(thread);
  if (thread.is_agent) {
    agent_body.load()(thread);
  } else {
    run_thread.CallVirtual(thread, Handle(&thread.carrier));
  }
  EndJavaThread(thread);
  ReleaseThread(thread);
}

// Three of the JDK's threads do nothing until the collector first clears a
// reference, which in a short program it never does. Until then they are alive
// to Java, and have no OS thread.
class DormantThreads {
 public:
  // Returns false if the thread has to start now.
  bool Add(Thread& child) {
    const std::string_view type = child.carrier.klass()->name->view();
    const std::string name = NameOfThread(child.carrier);
    const bool is_handler = type == "java/lang/ref/Reference$ReferenceHandler";
    if (!is_handler && type != "java/lang/ref/Finalizer$FinalizerThread" &&
        (type != "jdk/internal/misc/InnocuousThread" ||
         name != "Common-Cleaner")) {
      return false;
    }
    const MutexLock lock(mutex_);
    if (woken_ || count_ == threads_.size()) return false;
    if (!is_handler) {
      SetThreadStatus(child.carrier, name == "Common-Cleaner"
                                         ? ThreadStatus::kTimedWaiting
                                         : ThreadStatus::kWaiting);
    }
    Dormant& dormant = threads_[count_++];
    dormant = {&child, StackSizeFor(child.carrier), {}};
    name.copy(dormant.name.data(), dormant.name.size() - 1);
    return true;
  }

  std::vector<const Thread*> List() {
    const MutexLock lock(mutex_);
    std::vector<const Thread*> list(count_);
    for (size_t i = 0; i < count_; ++i) list[i] = threads_[i].thread;
    return list;
  }

  // What the system refuses is tried again the next time.
  void Wake() {
    const MutexLock lock(mutex_);
    woken_ = true;
    for (; count_ > 0; --count_) {
      const Dormant& dormant = threads_[count_ - 1];
      OsThread os_thread;
      if (!os_thread.Start(dormant.name.data(), RunJavaThread, dormant.thread,
                           dormant.stack_size)) {
        return;
      }
      os_thread.Detach();
    }
  }

 private:
  struct Dormant {
    Thread* thread = nullptr;
    Bytes stack_size;
    std::array<char, 16> name = {};
  };

  Mutex mutex_;
  std::array<Dormant, 3> threads_ TENON_GUARDED_BY(mutex_);
  size_t count_ TENON_GUARDED_BY(mutex_) = 0;
  bool woken_ TENON_GUARDED_BY(mutex_) = false;
};
constinit DormantThreads dormant_threads;

void ReportUncaughtException(Thread& thread) {
  const Local exception(thread, thread.TakeException());
  if (!exception) return;
  dispatch_uncaught.Call(thread, Handle(&thread.carrier), exception);
  if (const Ref second = thread.TakeException()) {
    Print(stderr,
          "\nException: %s thrown from the UncaughtExceptionHandler in thread "
          "\"%s\"\n",
          second.klass()->ExternalName().c_str(),
          NameOfThread(thread.carrier).c_str());
  }
}

void Start(Thread& thread, Handle java_thread, bool is_agent) {
  if (StatusOfThread(*java_thread) != ThreadStatus::kNew) {
    Throw(thread, Throwable::kIllegalThreadStateException);
    return;
  }
  Thread* child = Thread::Create();
  child->is_agent = is_agent;
  const bool is_daemon = IsDaemon(*java_thread);
  if (!is_daemon) user_threads.Add();
  SetThreadStatus(*java_thread, ThreadStatus::kRunnable);
  Link(*child, *java_thread);
  thread_events.launched.Post(thread, *child);
  if (is_daemon && dormant_threads.Add(*child)) return;

  OsThread os_thread;
  if (LeavesAddressesForVm(StackSizeFor(*java_thread)) &&
      os_thread.Start(NameOfThread(*java_thread).c_str(), RunJavaThread, child,
                      StackSizeFor(*java_thread))) {
    os_thread.Detach();
    return;
  }
  Unlink(*child, *java_thread);
  SetThreadStatus(*java_thread, ThreadStatus::kNew);
  if (!is_daemon) user_threads.Remove();
  ReleaseThread(*child);
  thread_events.refused.Post(thread);
  Throw(thread, Throwable::kOutOfMemoryError,
        "unable to create native thread: possibly out of memory or "
        "process/resource limits reached");
}

}  // namespace

bool CreateThreadGroups(Thread& thread) {
  const Local system(thread, new_system_group.New(thread));
  if (!system) return false;
  const Local name(thread, NewString(thread, "main"));
  if (!name) return false;
  const Ref main = new_group.New(thread, system, name);
  if (!main) return false;
  system_group = BootLoader()->Keep(*system);
  main_group = BootLoader()->Keep(main);
  return true;
}

Ref SystemThreadGroup() { return system_group->Get(); }

Thread& AttachOsThread() {
  Thread* thread = Thread::Create();
  thread->AttachToThisStack();
  return *thread;
}

void ReleaseThread(Thread& thread) {
  UnlockNewest(thread, thread.locks.top - thread.locks.bottom);
  CountAllocation(thread);
  compiler::OnThreadDestroyed(thread);
  thread.Destroy();
}

bool BecomeJavaThread(Thread& thread, const Attachment& how) {
  Class* klass = known::thread.Initialize(thread);
  if (klass == nullptr) return false;
  const Local name(thread,
                   how.name != nullptr ? NewString(thread, how.name) : nullptr);
  if (thread.has_exception()) return false;
  const Local group(thread, how.group ? *how.group : main_group->Get());
  const Local java_thread(thread, NewInstance(thread, klass));
  if (!java_thread) return false;

  // The constructor knows an attaching thread by its being current already.
  // Nothing else may see the object before it is constructed.
  thread.current = *java_thread;
  (name ? construct_named : construct_unnamed)
      .Call(thread, java_thread, group, name);
  if (thread.has_exception()) {
    thread.current = nullptr;
    return false;
  }
  holder_daemon.Set(thread_holder.Get(*java_thread), how.is_daemon);
  if (!how.is_daemon) user_threads.Add();
  SetThreadStatus(*java_thread, ThreadStatus::kRunnable);
  Link(thread, *java_thread);
  thread_events.started.Post(thread);
  return true;
}

void StartJavaThread(Thread& thread, Handle java_thread) {
  Start(thread, java_thread, /*is_agent=*/false);
}

void StartAgentThread(Thread& thread, Handle java_thread,
                      void (*body)(Thread& own)) {
  agent_body = body;
  holder_daemon.Set(thread_holder.Get(*java_thread), true);
  Start(thread, java_thread, /*is_agent=*/true);
}

bool StartServiceThread(const char* name, void (*body)(Thread& own)) {
  struct Service {
    const char* name;
    void (*body)(Thread& own);
  };
  const auto run = [](void* argument) {
    const std::unique_ptr<Service> service(static_cast<Service*>(argument));
    Thread& thread = AttachOsThread();
    const Local group(thread, SystemThreadGroup());
    // That takes a little room in the heap, which may be full for now.
    while (!BecomeJavaThread(thread, {service->name, group, true})) {
      thread.TakeException();
      const SafeScope safe(thread);
      sleep(1);
    }
    service->body(thread);
  };
  auto* service = new Service{name, body};
  OsThread os_thread;
  if (!os_thread.Start(name, run, service)) {
    delete service;
    return false;
  }
  os_thread.Detach();
  return true;
}

void EndJavaThread(Thread& thread) {
  const Handle java_thread(&thread.carrier);
  ReportUncaughtException(thread);
  exit_thread.Call(thread, java_thread);
  thread.TakeException();
  thread_events.ending.Post(thread);
  // Whoever joins the thread must find its locks free.
  UnlockNewest(thread, thread.locks.top - thread.locks.bottom);
  // Once the thread is dead, Java may change this.
  const bool is_daemon = IsDaemon(*java_thread);
  {
    const ObjectLock lock(thread, java_thread);
    SetThreadStatus(*java_thread, ThreadStatus::kTerminated);
    Unlink(thread, *java_thread);
    NotifyAll(thread, *java_thread);
  }
  if (!is_daemon) user_threads.Remove();
}

void AwaitOtherUserThreads(Thread& thread) {
  const int own = IsDaemon(thread.carrier) ? 0 : 1;
  const SafeScope safe(thread);
  user_threads.AwaitAtMost(own);
}

void StartDormantThreads() { dormant_threads.Wake(); }

void WakeDormantThreads(Thread& thread, std::span<const int64_t> ids) {
  // The system may refuse a thread, or the program may keep one from waiting.
  constexpr int kMostNaps = 1000;
  constexpr useconds_t kNap = 200;
  const std::vector<const Thread*> dormant = dormant_threads.List();
  if (std::ranges::none_of(dormant, [&](const Thread* each) {
        return ids.empty() ||
               std::ranges::count(ids, IdOfThread(LoadRoot(each->carrier))) !=
                   0;
      })) {
    return;
  }
  dormant_threads.Wake();
  const auto is_waiting = [](const Thread* each) {
    const Frame top = Frame::Top(*each);
    return top && top.kind() == Frame::Kind::kNative &&
           (StatusOfThread(LoadRoot(each->carrier)) !=
                ThreadStatus::kRunnable ||
            top.At<Method*>(Frame::kNativeMethodOffset)->name->view() ==
                "waitForReferencePendingList");
  };
  for (int naps = 0; naps < kMostNaps; ++naps) {
    {
      const SafeScope safe(thread);
      usleep(kNap);
    }
    std::atomic<size_t> waiting = 0;
    ForEachThreadInTurn(thread, [&](const Thread& each) {
      if (std::ranges::count(dormant, &each) != 0 && is_waiting(&each)) {
        ++waiting;
      }
    });
    if (waiting == dormant.size()) return;
  }
}

void SendErrand(Thread& thread, int64_t id, FunctionRef<void(Thread&)> body) {
  const NoPauseScope no_pause(thread);
  std::optional<Errand> sent;
  WithLiveThread(id, [&](Thread& target) { sent.emplace(target, body); });
}

Bytes TotalAllocated(Thread& thread) {
  ForEachThreadInTurn(thread, [](Thread& each) { CountAllocation(each); });
  return Bytes(allocated_bytes);
}

void WithLiveThread(Ref java_thread, FunctionRef<void(Thread&)> use) {
  Thread* thread = LinkedTo(java_thread);
  if (thread == nullptr) return;
  const MutexLock lock(LifetimeLock(thread));
  if (LinkedTo(java_thread) == thread) use(*thread);
}

void WithLiveThread(int64_t id, FunctionRef<void(Thread&)> use) {
  const MutexLock lock(counts_mutex);
  if (threads_by_id == nullptr) {
    auto* all = new std::unordered_map<int64_t, Thread*>;
    ForEachThread([all](Thread& each) {
      const Ref java_thread = LoadRoot(each.carrier);
      if (java_thread && LinkedTo(java_thread) == &each) {
        (*all)[IdOfThread(java_thread)] = &each;
      }
    });
    threads_by_id = all;
  }
  const auto found = threads_by_id->find(id);
  if (found != threads_by_id->end()) use(*found->second);
}

std::string NameOfThread(Ref java_thread) {
  const Ref name = java_thread ? thread_name.Get(java_thread) : nullptr;
  return name ? ToUtf8(name) : std::string();
}

ThreadStatus StatusOfThread(Ref java_thread) {
  return static_cast<ThreadStatus>(
      holder_status.Get(thread_holder.Get(java_thread)));
}

bool IsDaemon(Ref java_thread) {
  return holder_daemon.Get(thread_holder.Get(java_thread));
}

bool IsVirtual(Ref object) { return virtual_thread_class.HasInstance(object); }

int64_t IdOfThread(Ref java_thread) { return thread_id.Get(java_thread); }

int32_t PriorityOf(Ref java_thread) {
  return holder_priority.Get(thread_holder.Get(java_thread));
}

ThreadCounts CountThreads() {
  const MutexLock lock(counts_mutex);
  return counts;
}

void ResetPeakThreadCount() {
  const MutexLock lock(counts_mutex);
  counts.peak = counts.live;
}

// Linux names a thread's clock by its identifier, a flag, and the clock's kind.
int64_t CpuTimeOf(int32_t os_id, CpuTime kind) {
  constexpr clockid_t kOfOneThread = 4;
  if (os_id == 0) return 0;
  timespec time;
  return clock_gettime(~os_id * 8 + kOfOneThread + static_cast<int>(kind),
                       &time) == 0
             ? time.tv_sec * 1'000'000'000 + time.tv_nsec
             : -1;
}

}  // namespace tenon::vm
