// The long[] holds a Header, the frames' words, unused room, and from its end
// backwards the *place* of each element of the Object[]: where that goes back.

#include "vm/continuations/frozen_stack.h"

#include <cstring>

#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/known.h"
#include "vm/core/method_code.h"
#include "vm/core/monitors.h"
#include "vm/core/mount.h"
#include "vm/core/objects.h"
#include "vm/core/stubs.h"

namespace tenon::vm::continuations {
namespace {

constexpr char kChunk[] = "jdk/internal/vm/StackChunk";
constinit KnownClass chunk_class(kChunk);
// Java takes a chunk to be empty when this is 0. Here it is the size in bytes.
constinit KnownField<int32_t> chunk_size(kChunk, "sp");
constinit KnownField<Ref> continuation_chunk("jdk/internal/vm/Continuation",
                                             "tail");

// Any other place is an offset in the frames, which begin with no reference.
constexpr uint32_t kLock = 0;
constexpr uint32_t kRecursiveLock = 1;
constexpr uint32_t kNowhere = 2;  // It only keeps code or a class alive.

HeapSlot* SlotOf(Ref chunk, uint32_t offset) {
  return &chunk.At<HeapSlot>(offset);
}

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

bool Begins(const Mount& mount, const Frame& entry) {
  return entry.Caller().fp() == mount.fp;
}

}  // namespace

struct FrozenStack::Header {
  Address exit_frame;  // Where the words were.
  UnmountedWaiter* waiter;
  uint32_t reference_count;
  uint32_t invalidation_count;
};

// One attempt to freeze, into the arrays that the continuation has already. If
// they are too small, it learns how large they must be.
class Freezer {
 public:
  enum class Outcome : uint8_t { kDone, kPinned, kNeedsRoom, kNeedsTokens };

  explicit Freezer(Thread& thread)
      : thread_(thread),
        stack_(*thread.mount->continuation),
        capacity_(stack_.chunk_ ? stack_.references_.length() : 0) {}

  Outcome Run(UnmountedWaiter* waiter) {
    const Outcome outcome = AddFrames();
    if (stack_.chunk_) {
      stack_.header() = {.exit_frame = thread_.exit_frame,
                         .waiter = waiter,
                         .reference_count = std::min(count_, capacity_),
                         .invalidation_count = compiler::InvalidationCount()};
    }
    if (outcome == Outcome::kDone) {
      std::memcpy(&stack_.header() + 1, thread_.exit_frame.As<void>(),
                  size_.count());
      chunk_size.Set(stack_.chunk_, static_cast<int32_t>(size_.count()));
    } else if (stack_.chunk_) {
      stack_.Clear();
    }
    return outcome;
  }

  // Returns false if it throws.
  bool MakeRoom() const {
    // Threads that have frozen before are likely to again, at other depths.
    const uint32_t eighths = capacity_ == 0 ? 8 : 12;
    const uint32_t references = std::max(capacity_, count_ * eighths / 8);
    const Bytes bytes = BytesFor(size_ * eighths / 8, references);
    const Local words(thread_,
                      NewArray(thread_, BasicType::kLong,
                               static_cast<int32_t>(bytes.count() / 8 + 1)));
    if (!words) return false;
    const Local array(thread_, NewArrayOf(thread_, known::object.IfLoaded(),
                                          static_cast<int32_t>(references)));
    if (!array) return false;
    const Ref chunk = NewInstance(thread_, chunk_class.IfLoaded());
    if (!chunk) return false;
    memory::Store(SlotOf(chunk, pinned::kChunkWords), *words);
    memory::Store(SlotOf(chunk, pinned::kChunkReferences), *array);
    continuation_chunk.Set(*thread_.mount->continuation, chunk);
    return true;
  }

 private:
  static Bytes BytesFor(Bytes frames, uint32_t references) {
    return frames +
           Bytes(sizeof(FrozenStack::Header) + references * sizeof(uint32_t));
  }

  void Add(Ref object, uint32_t place) {
    if (!object) return;
    if (count_ < capacity_) {
      SetElement(stack_.references_, static_cast<int32_t>(count_), object);
      stack_.place(count_) = place;
    }
    ++count_;
  }

  Outcome AddFrames() {
    const auto add_root = [&](Ref* root) {
      Add(*root,
          static_cast<uint32_t>((Address(root) - thread_.exit_frame).count()));
    };
    bool has_all_tokens = true;
    Frame frame = Frame::Top(thread_);
    for (Frame::Kind kind; (kind = frame.kind()) != Frame::Kind::kEntry;
         frame = Frame::CallerOf(frame.fp())) {
      frame.VisitRoots(thread_, add_root);
      if (kind == Frame::Kind::kCompiled) {
        const Ref token = compiler::TokenOf(frame);
        has_all_tokens &= static_cast<bool>(token);
        Add(token, kNowhere);
      } else if (kind == Frame::Kind::kInterpreted) {
        const ClassGroup& group = *frame.code()->method->holder->group;
        if (group.is_unloadable) Add(group.anchor.load()->Get(), kNowhere);
      }
    }
    if (!Begins(*thread_.mount, frame)) return Outcome::kPinned;
    if (!has_all_tokens) return Outcome::kNeedsTokens;
    for (const LockStack::Entry lock : LocksOf(thread_, *thread_.mount)) {
      Add(lock.object, lock.recursive != 0 ? kRecursiveLock : kLock);
    }
    size_ = frame.sp() - thread_.exit_frame;
    return stack_.chunk_ && count_ <= capacity_ &&
                   BytesFor(size_, capacity_).count() <=
                       stack_.words_.Elements<uint64_t>().size_bytes()
               ? Outcome::kDone
               : Outcome::kNeedsRoom;
  }

  Thread& thread_;
  FrozenStack stack_;
  const uint32_t capacity_;
  uint32_t count_ = 0;
  Bytes size_;
};

namespace {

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

}  // namespace

Pinning PinningOf(const Thread& thread, const Mount& last) {
  Frame frame = Frame::Top(thread);
  for (const Mount* mount = thread.mount; mount != last.outer;
       mount = mount->outer, frame = frame.Caller()) {
    const Pinning pinning = PinningWithoutFrames(thread, *mount);
    if (pinning != Pinning::kNone) return pinning;
    while (frame.kind() != Frame::Kind::kEntry) frame = frame.Caller();
    if (!Begins(*mount, frame)) return Pinning::kNative;
  }
  return Pinning::kNone;
}

Pinning Freeze(Thread& thread, UnmountedWaiter* waiter) {
  const Pinning pinning = PinningWithoutFrames(thread, *thread.mount);
  if (pinning != Pinning::kNone) return pinning;
  // A collection may clear a token that nothing holds yet.
  for (Local tokens(thread);;) {
    Freezer freezer(thread);
    switch (freezer.Run(waiter)) {
      case Freezer::Outcome::kDone:
        return Pinning::kNone;
      case Freezer::Outcome::kPinned:
        return Pinning::kNative;
      case Freezer::Outcome::kNeedsTokens:
        tokens = EnsureTokens(thread);
        if (!tokens) return Pinning::kException;
        break;
      case Freezer::Outcome::kNeedsRoom:
        if (!freezer.MakeRoom()) return Pinning::kException;
        break;
    }
  }
}

void Unmount(Thread& thread) {
  const Address entry_sp =
      thread.exit_frame + FrozenStack(*thread.mount->continuation).size();
  thread.locks.top = LocksOf(thread, *thread.mount).data();
  tenon_leave_java(&thread, entry_sp.value() - Frame::kOuterExitOffset);
}

void Unfreeze(Thread& thread) {
  FrozenStack(*thread.mount->continuation).Clear();
}

FrozenStack::FrozenStack(Ref continuation)
    : chunk_(continuation_chunk.Get(continuation)) {
  if (!chunk_) return;
  words_ = memory::Load(SlotOf(chunk_, pinned::kChunkWords));
  references_ = memory::Load(SlotOf(chunk_, pinned::kChunkReferences));
}

FrozenStack::Header& FrozenStack::header() const {
  return *reinterpret_cast<Header*>(words_.Elements<uint64_t>().data());
}

uint32_t& FrozenStack::place(uint32_t reference) const {
  const std::span<uint64_t> words = words_.Elements<uint64_t>();
  return *(reinterpret_cast<uint32_t*>(words.data() + words.size()) - 1 -
           reference);
}

Bytes FrozenStack::size() const {
  return Bytes(chunk_ ? chunk_size.Get(chunk_) : 0);
}

UnmountedWaiter* FrozenStack::waiter() const { return header().waiter; }

void FrozenStack::CopyWords(Address to) const {
  const Bytes bytes = size();
  std::memcpy(to.As<void>(), &header() + 1, bytes.count());
  const Address from = header().exit_frame;
  for (Address fp = to; fp < to + bytes; fp = *fp.As<Address>()) {
    *fp.As<Address>() = to + (*fp.As<Address>() - from);
  }
}

void FrozenStack::Clear() {
  for (uint32_t i = 0; i < header().reference_count; ++i) {
    SetElement(references_, static_cast<int32_t>(i), nullptr);
  }
  header().reference_count = 0;
  chunk_size.Set(chunk_, 0);
}

void FrozenStack::MoveTo(Thread& thread, Address exit_frame) {
  CopyWords(exit_frame);
  for (uint32_t i = 0; i < header().reference_count; ++i) {
    const uint32_t to = place(i);
    if (to == kNowhere) continue;
    const Ref object = ElementAt(references_, static_cast<int32_t>(i));
    if (to > kNowhere) {
      *(exit_frame + Bytes(to)).As<Ref>() = object;
    } else {
      PushLock(thread, {object, to == kRecursiveLock});
    }
  }
  Clear();
  thread.exit_frame = exit_frame;
  compiler::OnFramesThawed(thread, header().invalidation_count);
}

JavaFrames FrozenStack::Frames(Thread& thread,
                               std::vector<uint64_t>& buffer) const {
  if (empty()) return {thread, Frame::CallerOf(Address()), Address()};
  buffer.resize(size().count() / sizeof(uint64_t));
  const Address copy(buffer.data());
  CopyWords(copy);
  return {thread, Frame::CallerOf(copy),
          Address((copy + size()).value() - Frame::kOuterExitOffset)};
}

std::vector<LockStack::Entry> FrozenStack::Locks() const {
  std::vector<LockStack::Entry> locks;
  for (uint32_t i = 0; !empty() && i < header().reference_count; ++i) {
    if (place(i) < kNowhere) {
      locks.push_back({ElementAt(references_, static_cast<int32_t>(i)),
                       place(i) == kRecursiveLock});
    }
  }
  return locks;
}

}  // namespace tenon::vm::continuations
