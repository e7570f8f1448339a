// What a thread keeps so that it freezes and thaws frames quickly: the stack
// maps of the compiled frames that it has met, and room to list references.

#ifndef TENON_VM_CONTINUATIONS_CARRIER_H_
#define TENON_VM_CONTINUATIONS_CARRIER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"
#include "vm/core/rarely_called.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {

// See compiler::CodeOfFrame.
struct StackMap {
  Address pc;
  const Root* token = nullptr;
  const std::atomic<bool>* is_suspect = nullptr;
  uint32_t first_root = 0;
  uint32_t root_count = 0;
};

// Nothing here reaches a safepoint, and a reference to it dies at one.
class Carrier {
 public:
  // That of the current OS thread, until it ends.
  static Carrier& Current() {
    if (current_ == nullptr || current_->lost_tokens_ != compiler::lost_tokens)
        [[unlikely]] {
      Renew();
    }
    return *current_;
  }

  // Null unless the frame is a compiled one. It lasts until the next call.
  const StackMap* MapOf(Thread& thread, const Frame& frame) {
    const StackMap& map = maps_[IndexOf(frame.pc())];
    if (map.pc == frame.pc()) [[likely]] {
      return &map;
    }
    return frame.kind() == Frame::Kind::kCompiled ? Learn(thread, frame)
                                                  : nullptr;
  }
  // As offsets from the frame pointer.
  std::span<const int32_t> RootsOf(const StackMap& map) const {
    return {roots_.data() + map.first_root, map.root_count};
  }

  // Three lists that each have room for `count`.
  struct Room {
    Ref* objects;       // Its end,
    uint32_t* offsets;  // and likewise.
    uint32_t* links;
  };
  Room RoomToList(size_t count) {
    if (count > objects_.size()) Grow(count);
    return {std::to_address(objects_.end()), std::to_address(offsets_.end()),
            links_.data()};
  }

  // From the choice of what to thaw until tenon_thaw.
  FrozenStack to_thaw;

 private:
  static constexpr int kIndexBits = 10;
  // A map that loses its place leaves its roots behind, up to this many.
  static constexpr size_t kMostRoots = 16 << kIndexBits;

  static size_t IndexOf(Address pc) {
    return (static_cast<uint32_t>(pc.value()) * 0x9e37'79b1U) >>
           (32 - kIndexBits);
  }

  TENON_RARELY_CALLED static void Renew();
  TENON_RARELY_CALLED const StackMap* Learn(Thread& thread, Frame frame);
  TENON_RARELY_CALLED void Grow(size_t count);
  void Forget();

  static inline constinit thread_local Carrier* current_ = nullptr;

  uint32_t lost_tokens_ = 0;
  std::vector<int32_t> roots_;
  std::vector<Ref> objects_;
  std::vector<uint32_t> offsets_;
  std::vector<uint32_t> links_;
  std::array<StackMap, size_t{1} << kIndexBits> maps_;
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_CARRIER_H_
