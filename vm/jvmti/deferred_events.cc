#include "vm/jvmti/deferred_events.h"

#include <deque>
#include <functional>
#include <vector>

#include "base/os_thread.h"
#include "vm/compiler/debugging.h"
#include "vm/core/stubs.h"
#include "vm/debugging/posting.h"
#include "vm/jni/method_ids.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jvmti {
namespace {

using agents::Environment;

class Queue {
 public:
  static Queue& Get() {
    static Queue& queue = *new Queue;
    return queue;
  }

  void Add(std::function<void()> post) {
    const MutexLock lock(mutex_);
    waiting_.push_back(std::move(post));
    changed_.NotifyAll();
    // What the system refuses is tried again the next time.
    if (OsThread os_thread;
        !has_thread_ && os_thread.Start("JVMTI events", Serve, this)) {
      os_thread.Detach();
      has_thread_ = true;
    }
  }

  // The caller is safe. One at a time does it, which keeps the order.
  void Drain() {
    static constinit thread_local bool is_draining = false;
    if (std::exchange(is_draining, true)) return;
    const MutexLock turn(turn_);
    while (const std::function<void()> post = Take()) post();
    is_draining = false;
  }

 private:
  // It has no java.lang.Thread, so that neither Java nor a debugger lists it.
  static void Serve(void* self) {
    Queue& queue = *static_cast<Queue*>(self);
    const SafeScope safe(AttachOsThread());
    for (;; queue.Drain()) {
      const MutexLock lock(queue.mutex_);
      while (queue.waiting_.empty()) queue.changed_.Wait(queue.mutex_);
    }
  }

  std::function<void()> Take() {
    const MutexLock lock(mutex_);
    if (waiting_.empty()) return nullptr;
    std::function<void()> first = std::move(waiting_.front());
    waiting_.pop_front();
    return first;
  }

  Mutex turn_;
  Mutex mutex_;
  ConditionVariable changed_;
  std::deque<std::function<void()>> waiting_ TENON_GUARDED_BY(mutex_);
  bool has_thread_ TENON_GUARDED_BY(mutex_) = false;
};

template <typename Callback, typename... Arguments>
void PostIfWanted(Environment& env, jvmtiEvent event, Arguments... arguments) {
  const auto callback = env.CallbackFor<Callback>(event);
  if (agents::phase != JVMTI_PHASE_DEAD && env.Wants(event) &&
      callback != nullptr) {
    callback(&env, arguments...);
  }
}

void DeferLoad(Environment& env, const compiler::CodeRange& code) {
  if (!env.Wants(JVMTI_EVENT_COMPILED_METHOD_LOAD)) return;
  Queue::Get().Add([&env, id = debugging::GiveId(*code.method), code] {
    PostIfWanted<jvmtiEventCompiledMethodLoad>(
        env, JVMTI_EVENT_COMPILED_METHOD_LOAD, id,
        static_cast<jint>(code.size.count()), code.start.As(), 0, nullptr,
        nullptr);
  });
}

void DeferUnload(Environment& env, const compiler::CodeRange& code) {
  if (!env.Wants(JVMTI_EVENT_COMPILED_METHOD_UNLOAD)) return;
  Queue::Get().Add(
      [&env, id = jni::IdOf(debugging::Canonical(code.method)), code] {
        PostIfWanted<jvmtiEventCompiledMethodUnload>(
            env, JVMTI_EVENT_COMPILED_METHOD_UNLOAD, id, code.start.As());
      });
}

template <void (*defer)(Environment&, const compiler::CodeRange&)>
void DeferForAll(const compiler::CodeRange& code) {
  agents::ForEachEnvironment([&](Environment& env) { defer(env, code); });
}

}  // namespace

void DeferObjectFree(Environment& env, jlong tag) {
  if (!env.Wants(JVMTI_EVENT_OBJECT_FREE)) return;
  Queue::Get().Add([&env, tag] {
    PostIfWanted<jvmtiEventObjectFree>(env, JVMTI_EVENT_OBJECT_FREE, tag);
  });
}

void ReportCompiledCode() {
  static constinit std::atomic<bool> is_listening = false;
  if (is_listening.exchange(true)) return;
  compiler::code_range_added.Listen(DeferForAll<DeferLoad>);
  compiler::code_range_freed.Listen(DeferForAll<DeferUnload>);
}

void PostDeferredEvents(Thread& thread) {
  const SafeScope safe(thread);
  Queue::Get().Drain();
}

void PostCompiledCode(Environment& env, Thread& thread) {
  compiler::ForEachCodeRange(
      [&](const compiler::CodeRange& code) { DeferLoad(env, code); });
  PostDeferredEvents(thread);
}

void PostGeneratedCode(Environment& env, Thread& thread) {
  const SafeScope safe(thread);
  const Bytes size =
      Address(tenon_stubs_end) - Address(tenon_interpreter_entry);
  PostIfWanted<jvmtiEventDynamicCodeGenerated>(
      env, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, "Interpreter",
      tenon_interpreter_entry, static_cast<jint>(size.count()));
}

}  // namespace tenon::vm::jvmti
