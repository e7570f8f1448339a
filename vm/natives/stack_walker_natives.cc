// java.lang.StackWalker. A walk is a JavaFrames on the C++ stack of
// callStackWalk. Java consumes it from inside that call, in batches, and names
// it by its address: the "anchor".

#include "vm/continuations/natives.h"
#include "vm/core/frame.h"
#include "vm/invoke/member_name.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"
#include "vm/stacks/java_frames.h"

namespace tenon::vm {
namespace {

// The bits of a walk's mode.
constexpr int32_t kClassesOnly = 0x2;
constexpr int32_t kShowHidden = 0x20;
constexpr int32_t kLiveFrames = 0x100;

// The part of a frame's flags that describes its method.
constexpr int32_t kMemberFlagsMask = 0x00ffffff;

constexpr char kWalker[] = "java/lang/StackStreamFactory$AbstractStackWalker";
constinit KnownClass abstract_walker(kWalker);
constinit KnownClass stack_walker("java/lang/StackWalker");
constinit KnownMethod do_stack_walk(kWalker, "doStackWalk",
                                    "(JIIII)Ljava/lang/Object;");

constexpr char kClassFrame[] = "java/lang/ClassFrameInfo";
constinit KnownField<Ref> frame_member(kClassFrame, "classOrMemberName");
constinit KnownField<int32_t> frame_flags(kClassFrame, "flags");

constexpr char kStackFrame[] = "java/lang/StackFrameInfo";
constinit KnownField<Ref> frame_name(kStackFrame, "name");
constinit KnownField<Ref> frame_type(kStackFrame, "type");
constinit KnownField<int32_t> frame_bci(kStackFrame, "bci");

class Walk {
 public:
  // Starts at the caller of the StackWalker.
  explicit Walk(JavaFrames frames) : frames_(std::move(frames)) {
    do {
      Advance();
    } while (more_ && IsWalkerItself(frame_.method->holder));
  }

  // Goes on with the frames of a continuation that Java keeps frozen.
  void SwitchTo(Thread& thread, Ref continuation) {
    frames_ = JavaFrames::Frozen(thread, continuation);
    more_ = frames_.Next(frame_);
  }

  // Describes frames in the elements of `buffer` from `start` to at most `end`,
  // and returns how many.
  int32_t Fill(Thread& thread, int32_t mode, Handle buffer, int32_t start,
               int32_t end) {
    int32_t next = start;
    for (; more_ && next < end; Advance()) {
      if ((mode & kShowHidden) == 0 && frame_.method->IsHidden()) continue;
      const Ref member = (mode & kClassesOnly) != 0
                             ? MirrorOf(frame_.method->holder)
                             : NewResolvedMethodName(thread, frame_.method);
      if (!member) return 0;
      const Ref info = ElementAt(*buffer, next++);
      frame_member.Set(info, member);
      frame_flags.Set(info, (frame_flags.Get(info) & ~kMemberFlagsMask) |
                                MemberFlagsOf(frame_.method));
      if ((mode & kClassesOnly) == 0) {
        frame_bci.Set(info, static_cast<int32_t>(frame_.bci));
      }
    }
    return next - start;
  }

  void Advance() { more_ = more_ && frames_.Next(frame_); }

 private:
  static bool IsWalkerItself(const Class* klass) {
    return klass == stack_walker.IfLoaded() ||
           klass->IsSubtypeOf(abstract_walker.IfLoaded());
  }

  JavaFrames frames_;
  JavaFrame frame_;  // The next to describe, if there are more.
  bool more_ = true;
};

Ref CallStackWalk(Thread& thread, Handle self, int32_t mode, int32_t skip,
                  Ref scope, Ref continuation, int32_t end, int32_t start,
                  Handle buffer) {
  if ((mode & kLiveFrames) != 0) {
    return ThrowUnsupported(thread, "LiveStackFrame");
  }
  const Mount* last = continuations::MountOfScope(thread, scope);
  Walk walk(last != nullptr ? JavaFrames::Within(thread, *last)
                            : JavaFrames::OfCurrent(thread));
  if (continuation) walk.SwitchTo(thread, continuation);
  for (int32_t i = 0; i < skip; ++i) walk.Advance();
  const int32_t count = walk.Fill(thread, mode, buffer, start, end);
  if (thread.has_exception()) return nullptr;
  return do_stack_walk.Call<Ref>(thread, self, Address(&walk).value(), skip,
                                 count, start, start + count);
}

int32_t FetchStackFrames(Thread& thread, Ref /*self*/, int32_t mode,
                         int64_t anchor, int32_t /*last_count*/, int32_t end,
                         int32_t start, Handle buffer) {
  return Address(anchor).As<Walk>()->Fill(thread, mode, buffer, start, end);
}

void SetContinuation(Thread& thread, Ref /*self*/, int64_t anchor,
                     Ref /*buffer*/, Ref continuation) {
  Address(anchor).As<Walk>()->SwitchTo(thread, continuation);
}

JavaFrame FrameOf(Ref info) {
  return {MethodOfResolvedName(frame_member.Get(info)),
          static_cast<uint32_t>(frame_bci.Get(info))};
}

void ExpandFrame(Thread& thread, Handle self) {
  const Method* method = FrameOf(*self).method;
  const Ref name = InternString(thread, method->name->view());
  if (!name) return;
  frame_name.Set(*self, name);
  if (frame_type.Get(*self)) return;
  const Ref descriptor = NewString(thread, method->descriptor->view());
  frame_type.Set(*self, descriptor);
}

void InitElement(Thread& thread, Handle element, Ref info) {
  FillStackTraceElement(thread, element, FrameOf(info));
}

// Whether the VM's bits for the modes are Java's, as they are in the one
// release of the JDK that it accepts.
constexpr NativeEntry kFactory[] = {{"checkStackWalkModes", kAlways<true>}};
constexpr NativeEntry kAbstractWalker[] = {
    {"callStackWalk", kNative<CallStackWalk>},
    {"fetchStackFrames", kNative<FetchStackFrames>},
    {"setContinuation", kNative<SetContinuation>},
};
constexpr NativeEntry kStackFrameInfo[] = {
    {"expandStackFrameInfo", kNative<ExpandFrame>},
};
constexpr NativeEntry kStackTraceElement[] = {
    {"initStackTraceElement", kNative<InitElement>},
};

constexpr NativeClass kClasses[] = {
    {"java/lang/StackStreamFactory", kFactory},
    {kWalker, kAbstractWalker},
    {kStackFrame, kStackFrameInfo},
    {"java/lang/StackTraceElement", kStackTraceElement},
};

}  // namespace

std::span<const NativeClass> StackWalkerNatives() { return kClasses; }

}  // namespace tenon::vm
