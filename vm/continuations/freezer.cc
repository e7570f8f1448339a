#include "vm/continuations/freezer.h"

#include <algorithm>
#include <array>
#include <cstddef>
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

// Frames are walked from the newest, so the lists are filled backwards. What
// lies before `first` is of no account.
struct Listing {
  void AddUsualRoots(Address fp, uint32_t fp_depth, const StackMap& map) {
    const std::array offsets = map.usual_roots;
    for (ptrdiff_t i = 0; i < std::ssize(offsets); ++i) {
      room.objects[first - 1 - i] = RootAt(fp, offsets[i]);
      room.places[first - 1 - i] = fp_depth - offsets[i];
    }
    first -= std::min(map.root_count, StackMap::kUsualRoots);
  }
  void AddRoot(Address fp, uint32_t fp_depth, int32_t offset) {
    --first;
    room.objects[first] = RootAt(fp, offset);
    room.places[first] = fp_depth - offset;
  }
  void Keep(Ref token, uint32_t fp_depth) {
    room.objects[first - 1] = token;
    room.places[first - 1] = FrozenStack::Batch::KeptFor(fp_depth);
    first -= token ? 1 : 0;
  }

  static Ref RootAt(Address fp, int32_t offset) {
    return *reinterpret_cast<const Ref*>(fp.As<char>() + offset);
  }

  Carrier::Room room;
  ptrdiff_t first = 0;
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
                      room.references * sizeof(HeapSlot);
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

bool Freezer::ListReferences(Carrier& carrier) {
  const Address top = thread_.exit_frame;
  const Address last = LastLinkOf(mount_);
  const Address origin = top + stack_->SizeWith(last - top);
  // A frame's link takes more words than the frame needs objects kept.
  Listing listing = {carrier.RoomToList((last - top) / Bytes(sizeof(Slot)) +
                                        StackMap::kUsualRoots)};
  has_all_tokens_ = true;
  batch_.era = carrier.era();
  uint32_t* depth_of_link = listing.room.links;
  for (Address link = top; link != last;) {
    const auto [fp, pc] = *link.As<std::array<Address, 2>>();
    const StackMap* map = &carrier.LikelyMapAt(pc);
    if (map->key != pc) [[unlikely]] {
      if (pc == Address(tenon_entry_return)) return false;
      map = carrier.MapOf(thread_, Frame::CallerOf(link));
      if (map->lacks_token) has_all_tokens_ = false;
      if (map->is_suspect) batch_.era = {};
    }
    const auto depth = static_cast<uint32_t>((origin - fp).count());
    listing.AddUsualRoots(fp, depth, *map);
    if (map->root_count > StackMap::kUsualRoots) {
#pragma clang loop unroll(disable) vectorize(disable)
      for (const int32_t offset : carrier.OtherRootsOf(*map)) {
        listing.AddRoot(fp, depth, offset);
      }
    }
    listing.Keep(map->token, depth);
    *depth_of_link++ = depth;
    link = fp;
  }
  batch_.top = top;
  batch_.size = last - top;
  batch_.objects = {listing.room.objects + listing.first, listing.room.objects};
  batch_.places = listing.room.places + listing.first;
  batch_.links = {listing.room.links, depth_of_link};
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
  // Endless recursion must overflow the stack, and not fill the heap.
  if (!ListReferences(carrier) ||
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
