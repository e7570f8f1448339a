#include "vm/continuations/freezer.h"

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "vm/compiler/compiler.h"
#include "vm/continuations/carrier.h"
#include "vm/core/stubs.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::continuations {
namespace {

constinit KnownClass chunk_class("jdk/internal/vm/StackChunk");

std::span<LockStack::Entry> LocksOf(const Thread& thread, const Mount& mount) {
  return {thread.locks.bottom + mount.first_lock, thread.locks.top};
}

Pinning PinningWithoutFrames(const Thread& thread, const Mount& mount) {
  if (mount.pins != 0) return Pinning::kCriticalSection;
  // Only a virtual thread is a thread of its own, which can take locks along.
  if (!mount.is_virtual_thread && !LocksOf(thread, mount).empty()) {
    return Pinning::kMonitor;
  }
  return Pinning::kNone;
}

// The link between a continuation's oldest frame on the stack and the entry
// frame, which continuation_stubs.cc builds right below the Mount.
Address LastLinkOf(const Mount& mount) {
  return Address(&mount) - FrozenStack::kLinkSize -
         Bytes(-Frame::kOuterExitOffset) - FrozenStack::kLinkSize;
}

// Frames are walked from the newest, so the lists are filled backwards. The
// objects are listed as the `Bits` of heap slots, to be copied all at once.
template <typename Bits>
class Listing {
 public:
  Listing(Address top, Carrier::Room room)
      : top_(top),
        room_(room),
        objects_(reinterpret_cast<Bits*>(room.objects)) {}

  void Add(Address fp, const StackMap& map, const Carrier& carrier) {
    const Ref token = map.token;
    const ptrdiff_t count = map.count;
    AddGroup(fp, map.first_group, first_);
    objects_[first_ - 1] = static_cast<Bits>(token.bits());
    if (count > StackMap::kGroupSize) {
      const StackMap::Group* group = carrier.LaterGroupsOf(map);
#pragma clang loop unroll(disable)
      for (ptrdiff_t done = StackMap::kGroupSize; done < count;
           done += StackMap::kGroupSize) {
        AddGroup(fp, *group++, first_ - done);
      }
    }
    first_ -= count;
    *--room_.frames = {static_cast<uint32_t>((fp - top_).count()),
                       static_cast<uint32_t>(-first_)};
  }

  const HeapSlot* objects() const {
    return reinterpret_cast<const HeapSlot*>(objects_ + first_);
  }
  std::span<const int32_t> places() const {
    return {room_.places + first_, room_.places};
  }
  const FrozenStack::Batch::Extent* frames() const { return room_.frames; }

 private:
  // A whole group is written, whether or not it is full.
  void AddGroup(Address fp, const StackMap::Group& group, ptrdiff_t end) const {
    const ptrdiff_t start = end - StackMap::kGroupSize;
    std::memcpy(room_.places + start, group.data(), sizeof(group));
    for (ptrdiff_t i = 0; i < StackMap::kGroupSize; ++i) {
      objects_[start + i] =
          *reinterpret_cast<const Bits*>(fp.As<char>() + group[i]);
    }
  }

  const Address top_;
  Carrier::Room room_;
  Bits* const objects_;
  ptrdiff_t first_ = 0;
};

// The tokens of the compiled frames, in an array. Returns null if it throws.
Ref EnsureTokens(Thread& thread) {
  std::vector<Frame> compiled;
  for (Frame frame = Frame::Top(thread); frame.kind() != Frame::Kind::kEntry;
       frame = frame.Caller()) {
    if (frame.kind() == Frame::Kind::kCompiled) compiled.push_back(frame);
  }
  const auto count = static_cast<int32_t>(compiled.size());
  const Local tokens(thread,
                     NewArrayOf(thread, known::object.IfLoaded(), count));
  for (int32_t i = 0; i < count && !thread.has_exception(); ++i) {
    const Ref token = compiler::EnsureToken(thread, compiled[i]);
    SetElement(*tokens, i, token);
  }
  return thread.has_exception() ? nullptr : *tokens;
}

// Whether MakeRoom will find all in the thread's buffer, and so reach no
// safepoint.
bool IsAtHand(const Thread& thread, FrozenStack::Room room) {
  constexpr size_t kLargest = 4096;
  const size_t size = chunk_class.IfLoaded()->shape.size +
                      (size_t{2} * ArrayBaseOffset(sizeof(uint64_t))) +
                      room.words * sizeof(uint64_t) +
                      size_t{heap_slot_size} * room.references;
  return size <= kLargest && thread.mutator.top + size <= thread.mutator.end;
}

// It may throw.
void MakeRoom(Thread& thread, Handle continuation, FrozenStack& stack,
              FrozenStack::Room room) {
  const Local words(thread, NewArray(thread, BasicType::kLong, room.words));
  if (!words) return;
  const Local references(
      thread, NewArrayOf(thread, known::object.IfLoaded(), room.references));
  if (!references) return;
  const Ref chunk = NewInstance(thread, chunk_class.IfLoaded());
  if (chunk) stack.Move(*continuation, chunk, *words, *references);
}

}  // namespace

Pinning PinningOf(const Thread& thread, const Mount& last) {
  Frame frame = Frame::Top(thread);
  for (const Mount* mount = thread.mount; mount != last.outer;
       mount = mount->outer) {
    const Pinning pinning = PinningWithoutFrames(thread, *mount);
    if (pinning != Pinning::kNone) return pinning;
    while (frame.kind() != Frame::Kind::kEntry) frame = frame.Caller();
    frame = frame.Caller();
    if (frame.fp() != mount->fp) return Pinning::kNative;
  }
  return Pinning::kNone;
}

template <typename Bits>
bool Freezer::ListReferences(Carrier& carrier) {
  const Address top = thread_.exit_frame;
  const Address last = LastLinkOf(mount_);
  // A frame's link takes more words than its token.
  const Carrier::Room room = carrier.RoomToList(
      (last - top) / Bytes(sizeof(Slot)) + StackMap::kGroupSize);
  has_all_tokens_ = true;
  batch_.era = carrier.era();
  Listing<Bits> listing(top, room);
  for (Address link = top; link != last;) {
    const auto [fp, pc] = *link.As<std::array<Address, 2>>();
    const StackMap* map = &carrier.LikelyMapAt(pc);
    if (map->key != pc) [[unlikely]] {
      if (pc == Address(tenon_entry_return)) return false;
      map = carrier.MapOf(thread_, Frame::CallerOf(link));
      if (map->lacks_token) has_all_tokens_ = false;
      if (map->is_suspect) batch_.era = {};
    }
    listing.Add(fp, *map, carrier);
    link = fp;
  }
  batch_.top = top;
  batch_.size = last - top;
  batch_.objects = listing.objects();
  batch_.places = listing.places();
  batch_.frames = {listing.frames(), room.frames};
  batch_.locks = LocksOf(thread_, mount_);
  return true;
}

Pinning Freezer::Prepare() {
  const Pinning pinning = PinningWithoutFrames(thread_, mount_);
  if (pinning != Pinning::kNone) return pinning;
  const std::optional<Pinning> verdict = Examine();
  return verdict ? *verdict : PrepareHeap();
}

[[gnu::always_inline]] inline std::optional<Pinning> Freezer::Examine() {
  Carrier& carrier = Carrier::Of(thread_);
  stack_ = &carrier.StackOf(*mount_.continuation);
  const bool is_listed = HasWideReferences()
                             ? ListReferences<uint64_t>(carrier)
                             : ListReferences<uint32_t>(carrier);
  // Endless recursion must overflow the stack, and not fill the heap.
  if (!is_listed ||
      stack_->size() > thread_.stack_high - thread_.overflow_limit) {
    return Pinning::kNative;
  }
  if (has_all_tokens_ && stack_->HasRoomFor(batch_)) return Pinning::kNone;
  return std::nullopt;
}

Pinning Freezer::PrepareHeap() {
  // A collection may clear a token that nothing holds yet.
  for (Local tokens(thread_);;) {
    if (has_all_tokens_) {
      const FrozenStack::Room room = stack_->RoomFor(batch_);
      const bool will_lists_last = IsAtHand(thread_, room);
      MakeRoom(thread_, mount_.continuation, *stack_, room);
      if (will_lists_last) return Pinning::kNone;
    } else {
      tokens = EnsureTokens(thread_);
    }
    if (thread_.has_exception()) return Pinning::kException;
    if (const std::optional<Pinning> verdict = Examine()) return *verdict;
  }
}

void Freezer::Unmount(UnmountedWaiter* waiter) {
  stack_->Push(batch_, Address(waiter));
  thread_.locks.top -= batch_.locks.size();
  mount_.has_left = true;
  // The exit frame takes the oldest frame's place, as the entry frame's callee.
  auto* link = batch_.top.As<Address>();
  link[0] = *(batch_.top + batch_.size).As<Address>();
  link[1] = Address(tenon_entry_return);
}

}  // namespace tenon::vm::continuations
