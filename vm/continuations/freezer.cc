#include "vm/continuations/freezer.h"

#include <cstring>
#include <span>
#include <vector>

#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/method_code.h"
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

// It may throw.
void MakeRoom(Thread& thread, Handle continuation, FrozenStack::Room room) {
  const Local words(thread, NewArray(thread, BasicType::kLong, room.words));
  if (!words) return;
  const Local references(
      thread, NewArrayOf(thread, known::object.IfLoaded(), room.references));
  if (!references) return;
  const Ref chunk = NewInstance(thread, chunk_class.IfLoaded());
  if (chunk) FrozenStack::Move(*continuation, chunk, *words, *references);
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
  const auto offset_of = [this](Address address) {
    return static_cast<uint32_t>((address - thread_.exit_frame).count());
  };
  // A Reference is built in place: copying one that was just written stalls.
  const auto add = [&](Ref* root) {
    if (*root) references_.emplace_back(*root, offset_of(Address(root)));
  };
  const auto keep = [&](Ref object, const Frame& frame) {
    references_.emplace_back(
        object, FrozenStack::Batch::Reference::KeptFor(offset_of(frame.fp())));
  };
  references_.clear();
  has_all_tokens_ = true;
  for (Frame frame = Frame::Top(thread_);;
       frame = Frame::CallerOf(frame.fp())) {
    const Frame::Kind kind = frame.kind();
    if (kind == Frame::Kind::kEntry) return frame;
    if (kind == Frame::Kind::kCompiled) {
      const Ref token = compiler::VisitFrameToFreeze(frame, add);
      has_all_tokens_ &= static_cast<bool>(token);
      keep(token, frame);
      continue;
    }
    VisitRootsInFrame(thread_, frame, add);
    if (kind == Frame::Kind::kInterpreted) {
      const ClassGroup& group = *frame.code()->method->holder->group;
      if (group.is_unloadable) keep(group.anchor.load()->Get(), frame);
    }
  }
}

FrozenStack::Batch Freezer::batch() const {
  return {thread_.exit_frame, size_, references_, LocksOf(thread_, mount_)};
}

Pinning Freezer::Prepare() {
  const Pinning pinning = PinningWithoutFrames(thread_, mount_);
  if (pinning != Pinning::kNone) return pinning;
  // A collection may clear a token that nothing holds yet.
  for (Local tokens(thread_);;) {
    const Frame entry = ListReferences();
    size_ = entry.sp() - FrozenStack::kLinkSize - thread_.exit_frame;
    stack_ = FrozenStack(*mount_.continuation);
    // Endless recursion must overflow the stack, and not fill the heap.
    if (entry.Caller().fp() != mount_.fp ||
        stack_.size() > thread_.stack_high - thread_.overflow_limit) {
      return Pinning::kNative;
    }
    if (!has_all_tokens_) {
      tokens = EnsureTokens(thread_);
    } else if (stack_.HasRoomFor(batch())) {
      return Pinning::kNone;
    } else {
      MakeRoom(thread_, mount_.continuation, stack_.RoomFor(batch()));
    }
    if (thread_.has_exception()) return Pinning::kException;
  }
}

void Freezer::Unmount(UnmountedWaiter* waiter) {
  stack_.Push(batch(), Address(waiter));
  thread_.locks.top = LocksOf(thread_, mount_).data();
  mount_.has_left = true;
  // The exit frame takes the oldest frame's place, as the entry frame's callee.
  std::memcpy(thread_.exit_frame.As(), (thread_.exit_frame + size_).As(),
              FrozenStack::kLinkSize.count());
}

}  // namespace tenon::vm::continuations
