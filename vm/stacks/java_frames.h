// The one walk of a stack as Java sees it, for stack traces and all else.

#ifndef TENON_VM_STACKS_JAVA_FRAMES_H_
#define TENON_VM_STACKS_JAVA_FRAMES_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "base/units.h"
#include "vm/core/frame.h"
#include "vm/core/mount.h"
#include "vm/core/thread.h"

namespace tenon::vm {

// Yields a thread's activations, newest first, hidden ones too. It stays valid
// across safepoints and calls to Java for as long as those frames are there.
class JavaFrames {
 public:
  // All, with those of its continuations that are still frozen.
  explicit JavaFrames(Thread& thread);
  // The two differ from that while a virtual thread is mounted.
  static JavaFrames OfCurrent(Thread& thread);
  static JavaFrames OfCarrier(Thread& thread);
  // As far as the oldest frame of a mounted continuation.
  static JavaFrames Within(Thread& thread, const Mount& last);
  // Those of a continuation that is not mounted.
  static JavaFrames Frozen(Thread& thread, Ref continuation);
  // It reads nothing from the heap, so it is for the collector and for crashes.
  static JavaFrames OnStack(Thread& thread);

  // Returns false after the last. Reaches no safepoint.
  bool Next(JavaFrame& next);
  // Where the activation that Next has just yielded is. The references in a
  // frozen frame last only until the first safepoint.
  const Frame& last_frame() const { return last_frame_; }
  // One of its live local variables.
  Ref ReferenceInLocal(uint32_t local) const;

 private:
  void Advance();
  void EnterFrozen(Ref continuation);

  Thread* thread_;
  Frame frame_;
  int depth_ = 0;       // Within a compiled frame.
  Address end_;         // The first frame that is left out, or null.
  const Mount* mount_;  // The next whose frozen frames are to come.
  std::shared_ptr<const std::vector<uint64_t>> frozen_;
  Frame after_frozen_;
  Frame last_frame_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_STACKS_JAVA_FRAMES_H_
