#include "vm/jvmti/lifecycle.h"

#include <atomic>

#include "vm/classes/events.h"
#include "vm/classes/unseen_classes.h"
#include "vm/continuations/events.h"
#include "vm/core/events.h"
#include "vm/core/pause_events.h"
#include "vm/debugging/breakpoints.h"
#include "vm/debugging/posting.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/deferred_events.h"
#include "vm/jvmti/jvmti.h"
#include "vm/locks/events.h"
#include "vm/threads/events.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::Post;
using debugging::PostWithoutJni;
using debugging::ThisThread;
using debugging::ThreadKey;

void ListenToThreads() {
  thread_events.started.Listen([](Thread& thread) {
    debugging::WatchIfWanted(thread);
    Post<JVMTI_EVENT_THREAD_START, jvmtiEventThreadStart>(thread, ThisThread());
  });
  thread_events.ending.Listen([](Thread& thread) {
    Post<JVMTI_EVENT_THREAD_END, jvmtiEventThreadEnd>(thread, ThisThread());
    debugging::DropRecord(ThreadKey::OfCarrier(thread));
  });
  continuations::virtual_thread_events.started.Listen([](Thread& thread) {
    Post<JVMTI_EVENT_VIRTUAL_THREAD_START, jvmtiEventVirtualThreadStart>(
        thread, ThisThread());
  });
  continuations::virtual_thread_events.ending.Listen([](Thread& thread) {
    Post<JVMTI_EVENT_VIRTUAL_THREAD_END, jvmtiEventVirtualThreadEnd>(
        thread, ThisThread());
    debugging::DropRecord(ThreadKey::RunningOn(thread));
  });
}

void ListenToLocks() {
  lock_events.contended.Listen([](Thread& thread, Handle object) {
    Post<JVMTI_EVENT_MONITOR_CONTENDED_ENTER, jvmtiEventMonitorContendedEnter>(
        thread, ThisThread(), object);
  });
  lock_events.entered.Listen([](Thread& thread, Handle object) {
    Post<JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
         jvmtiEventMonitorContendedEntered>(thread, ThisThread(), object);
  });
  lock_events.waiting.Listen(
      [](Thread& thread, Handle object, int64_t milliseconds) {
        Post<JVMTI_EVENT_MONITOR_WAIT, jvmtiEventMonitorWait>(
            thread, ThisThread(), object, milliseconds);
      });
  lock_events.waited.Listen([](Thread& thread, Handle object, bool timed_out) {
    Post<JVMTI_EVENT_MONITOR_WAITED, jvmtiEventMonitorWaited>(
        thread, ThisThread(), object, timed_out);
  });
}

void ListenToClasses() {
  class_events.loaded.Listen([](Thread& thread, Class* klass) {
    Post<JVMTI_EVENT_CLASS_LOAD, jvmtiEventClassLoad>(thread, ThisThread(),
                                                      klass);
  });
  class_events.linked.Listen([](Thread& thread, Class* klass) {
    Post<JVMTI_EVENT_CLASS_PREPARE, jvmtiEventClassPrepare>(
        thread, ThisThread(), klass);
  });
  events.class_freed.Listen([](const Class& klass) {
    debugging::ForgetMethodsOf(klass);
    debugging::ForgetPointsIn(klass);
  });
}

// The agent may run out of memory too.
void PostExhaustion(Thread& thread, jint what, const char* description) {
  static constinit thread_local bool is_posting = false;
  if (std::exchange(is_posting, true)) return;
  Post<JVMTI_EVENT_RESOURCE_EXHAUSTED, jvmtiEventResourceExhausted>(
      thread, JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR | what, nullptr, description);
  is_posting = false;
}

void ListenToResources() {
  events.out_of_memory.Listen([](Thread& thread, const char* message) {
    const bool is_heap = std::string_view(message) == "Java heap space";
    PostExhaustion(thread, is_heap ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0,
                   message);
  });
  thread_events.refused.Listen([](Thread& thread) {
    PostExhaustion(thread, JVMTI_RESOURCE_EXHAUSTED_THREADS,
                   "unable to create native thread");
  });
  pause_events.began.Listen(PostWithoutJni<JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                           jvmtiEventGarbageCollectionStart>);
  pause_events.ended.Listen(
      PostWithoutJni<JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                     jvmtiEventGarbageCollectionFinish>);
}

void Die(Thread& thread) {
  static constinit std::atomic<bool> is_dying = false;
  if (agents::phase != JVMTI_PHASE_LIVE || is_dying.exchange(true)) return;
  PostDeferredEvents(thread);
  Post<JVMTI_EVENT_VM_DEATH, jvmtiEventVMDeath>(thread);
  agents::phase = JVMTI_PHASE_DEAD;
  UnloadAgents(thread);
}

}  // namespace

void ListenToVm() {
  ListenToThreads();
  ListenToLocks();
  ListenToClasses();
  ListenToResources();
  thread_events.vm_ending.Listen(Die);
}

void UnlinkArchiveIfNeeded(Thread& thread) {
  constexpr uint64_t kOfClasses =
      agents::Bits(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_LOAD,
                   JVMTI_EVENT_CLASS_PREPARE);
  agents::ForEachEnvironment([&](const agents::Environment& env) {
    if (((env.events | env.thread_events) & kOfClasses) != 0) {
      UnlinkUnseenClasses(thread);
    }
  });
}

void RequestDataDump(Thread& thread) {
  const SafeScope safe(thread);
  PostWithoutJni<JVMTI_EVENT_DATA_DUMP_REQUEST, jvmtiEventDataDumpRequest>();
}

}  // namespace tenon::vm::jvmti
