#include "vm/continuations/freezer.h"

#include <cstddef>
#include <span>
#include <vector>

#include "vm/compiler/compiler.h"
#include "vm/continuations/carrier.h"
#include "vm/core/class_group.h"
#include "vm/core/method_code.h"
#include "vm/core/stubs.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/stacks/thread_roots.h"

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

// Frames are walked from the newest, so the lists are filled backwards.
struct Listing {
  void Add(const Ref* root) { Put(*root, OffsetOf(Address(root))); }
  void Keep(Ref object, Address fp) {
    Put(object, FrozenStack::Batch::KeptFor(OffsetOf(fp)));
  }

  uint32_t OffsetOf(Address place) const {
    return static_cast<uint32_t>((place - top).count());
  }
  void Put(Ref object, uint32_t offset) {
    if (!object) return;
    --first;
    room.objects[first] = object;
    room.offsets[first] = offset;
  }

  Address top;
  Carrier::Room room;
  ptrdiff_t first = 0;
};

// Returns the new `first`. A copy leaves the caller's listing in registers.
[[gnu::noinline]] ptrdiff_t ListWithoutMap(Thread& thread, Frame frame,
                                           Listing listing) {
  VisitRootsInFrame(thread, frame, [&](Ref* root) { listing.Add(root); });
  if (frame.kind() == Frame::Kind::kInterpreted) {
    const ClassGroup& group = *frame.code()->method->holder->group;
    if (group.is_unloadable) {
      listing.Keep(group.anchor.load()->Get(), frame.fp());
    }
  }
  return listing.first;
}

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

Frame Freezer::ListReferences() {
  Carrier& carrier = Carrier::Current();
  const Address top = thread_.exit_frame;
  // A frame's link takes more words than the frame needs objects kept.
  Listing listing = {
      top, carrier.RoomToList((mount_.fp - top) / Bytes(sizeof(Slot)))};
  // Of adjacent frames with the same code, the oldest is the last to thaw, so
  // it holds the token for all.
  const Root* due_token = nullptr;
  has_all_tokens_ = true;
  uint32_t* link = listing.room.links;
  Frame frame = Frame::CallerOf(top);
  for (;; frame = Frame::CallerOf(frame.fp())) {
    const StackMap* map = carrier.MapOf(thread_, frame);
    const Root* token = map != nullptr ? map->token : nullptr;
    if (token != due_token) {
      if (due_token != nullptr) {
        const Ref object = due_token->GetWeak();
        if (!object) has_all_tokens_ = false;
        listing.Keep(object, frame.sp() - FrozenStack::kLinkSize);
      }
      due_token = token;
    }
    if (map != nullptr) [[likely]] {
#pragma clang loop unroll(disable)
      for (const int32_t offset : carrier.RootsOf(*map)) {
        listing.Add(&frame.At<Ref>(offset));
      }
    } else if (frame.kind() == Frame::Kind::kEntry) {
      break;
    } else {
      listing.first = ListWithoutMap(thread_, frame, listing);
    }
    *link++ = listing.OffsetOf(frame.fp());
  }
  batch_.top = top;
  batch_.size = frame.sp() - FrozenStack::kLinkSize - top;
  batch_.objects = {listing.room.objects + listing.first, listing.room.objects};
  batch_.offsets = listing.room.offsets + listing.first;
  batch_.links = {listing.room.links, link};
  batch_.locks = LocksOf(thread_, mount_);
  return frame;
}

Pinning Freezer::Prepare() {
  const Pinning pinning = PinningWithoutFrames(thread_, mount_);
  if (pinning != Pinning::kNone) return pinning;
  const std::optional<Pinning> verdict = Examine();
  return verdict ? *verdict : PrepareHeap();
}

[[gnu::always_inline]] inline std::optional<Pinning> Freezer::Examine() {
  stack_.View(*mount_.continuation);
  const Frame entry = ListReferences();
  // Endless recursion must overflow the stack, and not fill the heap.
  if (Frame::CallerOf(entry.At<Address>(Frame::kOuterExitOffset)).fp() !=
          mount_.fp ||
      stack_.size() > thread_.stack_high - thread_.overflow_limit) {
    return Pinning::kNative;
  }
  if (has_all_tokens_ && stack_.HasRoomFor(batch_)) return Pinning::kNone;
  return std::nullopt;
}

Pinning Freezer::PrepareHeap() {
  // A collection may clear a token that nothing holds yet.
  for (Local tokens(thread_);;) {
    if (has_all_tokens_) {
      const FrozenStack::Room room = stack_.RoomFor(batch_);
      const bool will_lists_last = IsAtHand(thread_, room);
      MakeRoom(thread_, mount_.continuation, stack_, room);
      if (will_lists_last) return Pinning::kNone;
    } else {
      tokens = EnsureTokens(thread_);
    }
    if (thread_.has_exception()) return Pinning::kException;
    if (const std::optional<Pinning> verdict = Examine()) return *verdict;
  }
}

void Freezer::Unmount(UnmountedWaiter* waiter) {
  stack_.Push(batch_, Address(waiter));
  thread_.locks.top -= batch_.locks.size();
  mount_.has_left = true;
  // The exit frame takes the oldest frame's place, as the entry frame's callee.
  auto* link = batch_.top.As<Address>();
  link[0] = *(batch_.top + batch_.size).As<Address>();
  link[1] = Address(tenon_entry_return);
}

}  // namespace tenon::vm::continuations
