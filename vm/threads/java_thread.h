// The life of a java.lang.Thread: how it is joined to an OS thread, and ends.
// While it is alive, its field `eetop` points into its Thread.

#ifndef TENON_VM_THREADS_JAVA_THREAD_H_
#define TENON_VM_THREADS_JAVA_THREAD_H_

#include <cstddef>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "vm/core/handle.h"
#include "vm/core/thread.h"
#include "vm/locks/thread_status.h"

namespace tenon::vm {

// Where `eetop` points. Profilers take that for one of HotSpot's threads, and
// read its vtable: so it is a pointer to readable words, the same for all.
inline constexpr size_t kLinkOffset = offsetof(Thread, code_base);

// Makes the groups "system" and "main". Returns false if it throws.
[[nodiscard]] bool CreateThreadGroups(Thread& thread);
Ref SystemThreadGroup();

struct Attachment {
  const char* name = nullptr;  // Null lets Java choose.
  Handle group = nullptr;      // Null for "main".
  bool is_daemon = false;
};

// Attaches the calling OS thread, which is then running.
Thread& AttachOsThread();
// Gives up what the thread holds, and destroys it. See Thread::Destroy.
void ReleaseThread(Thread& thread);
// Gives the attached thread a new java.lang.Thread. Returns false if it throws.
[[nodiscard]] bool BecomeJavaThread(Thread& thread, const Attachment& how);

// Runs `java_thread` on a new OS thread, or throws.
void StartJavaThread(Thread& thread, Handle java_thread);

// The same for a daemon that runs `body` in place of `run`, and that Java does
// not list. Every call has the same `body`.
void StartAgentThread(Thread& thread, Handle java_thread,
                      void (*body)(Thread& own));
// Runs `body` on a daemon of the group "system", for ever. Returns false if the
// system refuses. Reaches no safepoint.
[[nodiscard]] bool StartServiceThread(const char* name,
                                      void (*body)(Thread& own));

// Hands on any pending exception as uncaught, gives up all locks, and lets
// those who join the thread go on. The thread stays attached.
void EndJavaThread(Thread& thread);

// Returns once the caller is the only thread left that is no daemon.
void AwaitOtherUserThreads(Thread& thread);

// A few of the JDK's threads get an OS thread only when they have work, which
// is when the first references are pending.
void StartDormantThreads();
// For whoever is about to look at the stacks of the threads `ids`, or of all if
// that is empty: it lets such a thread run to where it would be waiting.
void WakeDormantThreads(Thread& thread, std::span<const int64_t> ids);

// An errand (see safepoints.h) for a platform thread, if it is alive. It may
// have ended by the time that `body` runs.
void SendErrand(Thread& thread, int64_t id, FunctionRef<void(Thread&)> body);

// By all threads, those that have ended too.
Bytes TotalAllocated(Thread& thread);

// None of the rest reaches a safepoint.

// Calls `use` if `java_thread` is alive, and keeps it from ending meanwhile.
void WithLiveThread(Ref java_thread, FunctionRef<void(Thread&)> use);
// The same by the identifier of a platform thread.
void WithLiveThread(int64_t id, FunctionRef<void(Thread&)> use);

std::string NameOfThread(Ref java_thread);
ThreadStatus StatusOfThread(Ref java_thread);
bool IsDaemon(Ref java_thread);
bool IsVirtual(Ref object);
int64_t IdOfThread(Ref java_thread);
int32_t PriorityOf(Ref java_thread);

// Of platform threads.
struct ThreadCounts {
  int32_t live = 0;
  int32_t daemons = 0;
  int32_t peak = 0;
  int64_t started = 0;
};
ThreadCounts CountThreads();
void ResetPeakThreadCount();

// In nanoseconds, by Thread::os_id; -1 if that thread has ended.
enum class CpuTime : uint8_t { kUser = 1, kAll = 2 };
int64_t CpuTimeOf(int32_t os_id, CpuTime kind);

}  // namespace tenon::vm

#endif  // TENON_VM_THREADS_JAVA_THREAD_H_
