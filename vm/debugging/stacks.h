// A Java thread's stack, held still for a look.

#ifndef TENON_VM_DEBUGGING_STACKS_H_
#define TENON_VM_DEBUGGING_STACKS_H_

#include <jvmti.h>

#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "vm/core/handle.h"
#include "vm/debugging/records.h"
#include "vm/locks/thread_status.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm::debugging {

struct Activation : JavaFrame {
  bool is_native() const { return frame.kind() == Frame::Kind::kNative; }
  jlocation location() const { return is_native() ? -1 : jlocation{bci}; }

  Frame frame;
  int inlined_depth = 0;  // Within a compiled frame, from its innermost.
  bool is_frozen = false;
};

// It dies at a safepoint.
class Stack {
 public:
  // Of what the thread is running: its virtual thread, if one is mounted.
  static Stack RunningOn(Thread& thread);
  static Stack OfCarrier(Thread& thread);
  // Of any thread that is alive, while the world is stopped.
  static Stack Of(Thread& current, Ref java_thread);

  ThreadKey key() const { return key_; }
  // Null for a virtual thread that is not mounted.
  Thread* thread() const { return thread_; }
  // Whether it is that of a carrier, whose virtual thread is running.
  bool is_covered() const;

  // Newest first, until `visit` returns false. It leaves out those with which a
  // virtual thread is leaving its carrier.
  void ForEachActivation(FunctionRef<bool(const Activation&)> visit) const;
  Height height() const;

  // The oldest first. Each object has yet to go through LoadRoot.
  std::vector<LockStack::Entry> Locks() const;
  // What it is blocked on or waits for, or null.
  Ref Awaited() const;
  ThreadStatus Status() const;

 private:
  Stack(ThreadKey key, Ref java_thread, Thread* thread, JavaFrames frames)
      : key_(key),
        java_thread_(java_thread),
        thread_(thread),
        frames_(std::move(frames)) {}

  ThreadKey key_;
  Ref java_thread_;
  Thread* thread_;
  JavaFrames frames_;
};

bool IsAlive(Ref java_thread);

// The virtual thread that is mounted, or else the platform thread.
Ref JavaThreadOn(const Thread& thread);

// Calls `visit` at a safepoint of the Java thread, and returns its result, or
// that the thread is not alive. It is a safepoint. `visit` reaches none, and
// may run on either thread. The world is stopped for a virtual thread, which
// might otherwise move.
jvmtiError VisitStack(Thread& current, Handle java_thread,
                      FunctionRef<jvmtiError(const Stack&)> visit);

}  // namespace tenon::vm::debugging

#endif  // TENON_VM_DEBUGGING_STACKS_H_
