// What a Throwable's `backtrace` field holds.

#ifndef TENON_VM_OBJECTS_BACKTRACE_H_
#define TENON_VM_OBJECTS_BACKTRACE_H_

#include <atomic>
#include <cstdint>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/objects/objects.h"

namespace tenon::vm {

// A long[] with a word for each frame. If any is of a class that can be
// unloaded, it is instead an Object[] of that array and then their anchors.
class Backtrace {
 public:
  // The bits of a word that hold the address of a Method or a MethodCode.
  static constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 4;

  explicit Backtrace(Ref object) : object_(object) {}

  // Returns null if it throws.
  static Ref New(Thread& thread, int32_t frames, int32_t anchors);

  Ref frames() const { return has_anchors() ? ElementAt(object_, 0) : object_; }
  void SetAnchor(int32_t index, Ref anchor) const {
    SetElement(object_, 1 + index, anchor);
  }
  bool has_anchors() const {
    return object_.klass()->shape.kind == Shape::Kind::kReferenceArray;
  }

 private:
  Ref object_;
};

// While there is one, no old version of a redefined method is freed. It is for
// frames that C++ remembers after they may have left their stack.
class FramesPin {
 public:
  FramesPin() { ++count_; }
  FramesPin(const FramesPin& /*other*/) : FramesPin() {}
  FramesPin& operator=(const FramesPin&) = default;
  ~FramesPin() { --count_; }

  static bool IsAnyHeld() { return count_ != 0; }

 private:
  static constinit inline std::atomic<uint32_t> count_ = 0;
};

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_BACKTRACE_H_
