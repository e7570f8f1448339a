// What a thread keeps so that it freezes and thaws frames quickly: the stack
// maps of the frames that it has met in this era, and room to list references.

#ifndef TENON_VM_CONTINUATIONS_CARRIER_H_
#define TENON_VM_CONTINUATIONS_CARRIER_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/units.h"
#include "vm/core/era.h"
#include "vm/core/frame.h"
#include "vm/core/rarely_called.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {

// Where a frame has its references, as offsets from its frame pointer.
struct StackMap {
  // Few frames have more, and listing a fixed number takes no branch.
  static constexpr uint32_t kUsualRoots = 4;

  // The pc of a compiled frame, or what stands for it. Null in a free place.
  Address key;
  std::array<int32_t, kUsualRoots> usual_roots = {};  // Padded with zeros.
  uint32_t root_count = 0;
  uint32_t first_other_root = 0;
  // It keeps the frame's code or class. Null if they need no keeping.
  Ref token;
  // These two are never set in a map that has a key.
  bool lacks_token = false;
  bool is_suspect = false;  // See compiler::CodeOfFrame.
};

// Nothing here reaches a safepoint, and a reference to it dies at one.
class Carrier {
 public:
  // That of the current OS thread, until it ends.
  static Carrier& Of(const Thread& current) {
    if (current_ == nullptr || !current_->era_.IsSameAs(Era::Of(current)))
        [[unlikely]] {
      Renew(current);
    }
    return *current_;
  }
  // If there has been no safepoint since Of.
  static Carrier& Again() { return *current_; }

  Era era() const { return era_; }

  // Where the map of most compiled frames is. It lasts until the next MapOf.
  const StackMap& LikelyMapAt(Address pc) const { return maps_[IndexOf(pc)]; }
  // Of any frame but an entry frame. It lasts until the next call.
  [[clang::preserve_most]] const StackMap* MapOf(Thread& thread, Frame frame);
  std::span<const int32_t> OtherRootsOf(const StackMap& map) const {
    return {other_roots_.data() + map.first_other_root,
            map.root_count - StackMap::kUsualRoots};
  }

  // Three lists that each have room for `count`.
  struct Room {
    Ref* objects;      // Its end,
    uint32_t* places;  // and likewise.
    uint32_t* links;
  };
  Room RoomToList(size_t count) {
    if (count > objects_.size()) Grow(count);
    return {std::to_address(objects_.end()), std::to_address(places_.end()),
            links_.data()};
  }

  // The frozen frames of a continuation that is being mounted.
  FrozenStack& View(Ref continuation) {
    stack_.View(continuation);
    viewed_ = continuation;
    return stack_;
  }
  // Those of one that is mounted here, which no other thread changes.
  FrozenStack& StackOf(Ref continuation) {
    return continuation == viewed_ ? stack_ : View(continuation);
  }
  // The last of either.
  FrozenStack& stack() { return stack_; }

  // How often control has returned past all that was thawed, since a mount.
  uint32_t late_thaws = 0;

 private:
  // Powers of two. At most half of the places are taken.
  static constexpr size_t kFewestPlaces = 128;
  static constexpr size_t kMostPlaces = 8192;

  size_t IndexOf(Address key) const {
    return ((key.value() * 0x9e37'79b1U) >> 24) & mask_;
  }

  TENON_RARELY_CALLED static void Renew(const Thread& current);
  TENON_RARELY_CALLED const StackMap* Learn(Thread& thread, Frame frame,
                                            Address key);
  TENON_RARELY_CALLED void Grow(size_t count);
  void Forget();

  static inline constinit thread_local Carrier* current_ = nullptr;

  Era era_;
  Ref viewed_;
  FrozenStack stack_;
  std::vector<StackMap> maps_{kFewestPlaces};
  size_t mask_ = kFewestPlaces - 1;
  std::vector<Ref> objects_;
  std::vector<uint32_t> places_;
  std::vector<uint32_t> links_;
  std::vector<uint32_t> taken_;  // Indices of maps.
  std::vector<int32_t> other_roots_;
  StackMap passing_;  // One that holds for a single frame.
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_CARRIER_H_
