// What a thread keeps so that it freezes and thaws frames quickly: the stack
// maps of the frames that it has met in this era, and room to list references.

#ifndef TENON_VM_CONTINUATIONS_CARRIER_H_
#define TENON_VM_CONTINUATIONS_CARRIER_H_

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/units.h"
#include "vm/core/era.h"
#include "vm/core/frame.h"
#include "vm/core/rarely_called.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm::continuations {

// The places of the objects that a frozen frame holds: its token, and its
// roots. They are listed a group at a time, which for most frames takes no
// branch.
struct StackMap {
  // It is filled from its end, and the rest is FrozenStack::kKept.
  using Group = std::array<int32_t, 4>;
  static constexpr uint32_t kGroupSize = std::tuple_size_v<Group>;

  // The pc of a compiled frame, or what stands for it. Null in a free place.
  Address key;
  Group first_group = {};
  uint32_t count = 1;
  uint32_t second_group = 0;  // An index.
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
  const StackMap::Group* LaterGroupsOf(const StackMap& map) const {
    return later_groups_.data() + map.second_group;
  }

  // The ends of three lists that each have room for `count`.
  struct Room {
    Ref* objects;
    int32_t* places;
    FrozenStack::Batch::Extent* frames;
  };
  Room RoomToList(size_t count) {
    if (count > objects_.size()) Grow(count);
    return {std::to_address(objects_.end()), std::to_address(places_.end()),
            std::to_address(frames_.end())};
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
    return ((key.value() * 0x61c8'8647U) >> 24) & mask_;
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
  std::vector<int32_t> places_;
  std::vector<FrozenStack::Batch::Extent> frames_;
  std::vector<uint32_t> taken_;  // Indices of maps.
  std::vector<StackMap::Group> later_groups_;
  StackMap passing_;  // One that holds for a single frame.
};

}  // namespace tenon::vm::continuations

#endif  // TENON_VM_CONTINUATIONS_CARRIER_H_
