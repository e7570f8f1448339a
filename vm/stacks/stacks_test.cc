#include <cstdint>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/classes/initialization.h"
#include "vm/core/era.h"
#include "vm/core/safepoints.h"
#include "vm/objects/call.h"
#include "vm/objects/objects.h"
#include "vm/stacks/frozen_stack.h"
#include "vm/stacks/java_frames.h"
#include "vm/stacks/thread_roots.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum classfile::Opcode;
using classfile::Tag;
using classfile::U2;

// The smallest frame that has both kinds of data. It begins with its link.
struct FakeFrame {
  FakeFrame* caller;
  uint64_t return_address;
  Slot reference;
  uint64_t number;
};

class Freezing : public testing::Test {
 protected:
  static Bytes SizeOfFrames(size_t count) {
    return Bytes(count * sizeof(FakeFrame));
  }

  FrozenStack stack() const { return FrozenStack(continuation_); }

  // The newest has the number `first`, and each older one the next. A frame's
  // own word for its object is left stale, as a collection would leave it, and
  // so the batch is of no era unless a test says otherwise.
  void Push(size_t first, size_t count,
            std::span<const LockStack::Entry> locks = {}) {
    std::vector<FakeFrame> frames(count + 1);
    std::vector<uint32_t> objects(count);
    const std::vector<int32_t> places(
        count,
        int32_t{offsetof(FakeFrame, reference)} - int32_t{sizeof(FakeFrame)});
    std::vector<FrozenStack::Batch::Extent> extents(count);
    for (size_t i = 0; i < count; ++i) {
      frames[i] = {&frames[i + 1], 0, Slot::Of(-1), first + i};
      extents[count - 1 - i] = {
          static_cast<uint32_t>(SizeOfFrames(i + 1).count()),
          static_cast<uint32_t>(i + 1)};
      objects_[first + i] = NewObject();
      objects[count - 1 - i] =
          static_cast<uint32_t>(objects_[first + i].bits());
    }
    const FrozenStack::Batch batch = {Address(frames.data()),
                                      SizeOfFrames(count),
                                      Address(objects.data()).As<HeapSlot>(),
                                      places,
                                      extents,
                                      locks,
                                      era_};
    if (!stack().HasRoomFor(batch)) {
      const FrozenStack::Room room = stack().RoomFor(batch);
      FrozenStack().Move(
          continuation_,
          NewInstance(thread_, JdkClass("jdk/internal/vm/StackChunk")),
          NewArray(thread_, BasicType::kLong, room.words),
          NewArrayOf(thread_, JdkClass("java/lang/Object"), room.references));
      ASSERT_TRUE(stack().HasRoomFor(batch));
    }
    stack().Push(batch, Address());
  }

  // The numbers of the frames that lie before `end`, each with a "?" unless it
  // has its object.
  std::string Describe(const FakeFrame* frame, Address end) const {
    std::string numbers;
    for (; Address(frame) < end; frame = frame->caller) {
      numbers += std::to_string(frame->number);
      if (frame->reference.As<Ref>() != objects_[frame->number]) numbers += '?';
    }
    return numbers;
  }

  std::string Pop(uint32_t count) {
    std::vector<FakeFrame> frames(count + 1);
    const Address top(frames.data());
    const Bytes size = stack().SizeOfNewest(count);
    stack().Pop(thawing_, Era::Of(thread_), top, size,
                [&](const Frame& /*frame*/) { ++visits_; });
    return Describe(frames.data(), top + size - FrozenStack::kLinkSize);
  }

  Thread& thread_ = MainThread();
  Thread thawing_;
  const Ref continuation_ =
      NewInstance(thread_, JdkClass("jdk/internal/vm/Continuation"));
  Ref objects_[10];
  Era era_;
  int visits_ = 0;
};

TEST_F(Freezing, FramesComeBackInOrderAcrossBatchesAndGrowth) {
  Push(7, 3);
  EXPECT_EQ(Pop(2), "78");
  Push(5, 2);
  Push(0, 5);
  EXPECT_EQ(stack().SizeOfLargest(), SizeOfFrames(1) + FrozenStack::kLinkSize);
  EXPECT_EQ(Pop(1), "0");
  EXPECT_EQ(Pop(5), "12345");
  EXPECT_EQ(Pop(9), "69");
  EXPECT_TRUE(stack().empty());
  Push(3, 1);
  EXPECT_EQ(Pop(2), "3");
}

TEST_F(Freezing, ACopyCanBeWalkedAndTakesNothingAway) {
  Push(2, 2);
  Push(0, 2);
  const std::vector<uint64_t> copy = stack().Copy();
  const auto* frames = reinterpret_cast<const FakeFrame*>(copy.data());
  EXPECT_EQ(Describe(frames, Address(frames + 4)), "0123");
  EXPECT_EQ(frames[4].caller, nullptr);
  EXPECT_EQ(Pop(4), "0123");
}

TEST_F(Freezing, AllLocksGoBackWithTheFirstFrame) {
  const Ref object = NewObject();
  const LockStack::Entry locks[] = {{object, 0}, {object, 1}};
  Push(0, 3, locks);
  EXPECT_EQ(stack().Locks().size(), 2);
  EXPECT_EQ(Pop(1), "0");
  EXPECT_TRUE(stack().Locks().empty());
  ASSERT_EQ(thawing_.locks.top - thawing_.locks.bottom, 2);
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(thawing_.locks.bottom[i].object, object);
    EXPECT_EQ(thawing_.locks.bottom[i].recursive, i);
  }
}

TEST_F(Freezing, FramesAreOnlyCopiedUntilAStopOrAnErrandEndsTheEra) {
  const auto thaw_after = [this](FunctionRef<void()> event) {
    era_ = Era::Of(thread_);
    visits_ = 0;
    Push(0, 2);
    event();
    const std::string frames = Pop(2);
    return frames + " " + std::to_string(visits_);
  };
  EXPECT_EQ(thaw_after([] {}), "0?1? 0");
  EXPECT_EQ(thaw_after([this] { const StoppedWorld stop(thread_, "Test"); }),
            "01 2");
  EXPECT_EQ(thaw_after([this] {
              ForEachThreadInTurn(thread_, [](Thread& /*each*/) {});
            }),
            "01 2");
}

TEST_F(Freezing, OnlyTheFramesOfThisEraAreOnlyCopied) {
  era_ = Era::Of(thread_);
  Push(4, 3);
  {
    const StoppedWorld stop(thread_, "Test");
  }
  era_ = Era::Of(thread_);
  Push(2, 2);
  Push(0, 2);
  EXPECT_EQ(Pop(3), "0?1?2?");
  EXPECT_EQ(Pop(2), "34");
  Push(1, 1);
  EXPECT_EQ(Pop(1), "1?");
  EXPECT_EQ(Pop(2), "56");
}

TEST_F(Freezing, AThreadIsInNoEraWhileAnErrandWaitsForIt) {
  const NoPauseScope no_pause(thread_);
  const auto nothing = [](Thread& /*each*/) {};
  const Errand errand(nothing);
  EXPECT_FALSE(Era::Of(thread_).IsSameAs(Era::Of(thread_)));
  thread_.Poll();
  EXPECT_TRUE(Era::Of(thread_).IsSameAs(Era::Of(thread_)));
}

TEST_F(Freezing, TheAppetiteGrowsWithLateThawsToALimitAndFades) {
  const auto frames_at_mount = [this] {
    Push(0, 10);
    const Bytes size = stack().SizeToThawAtMount() - FrozenStack::kLinkSize;
    EXPECT_EQ(Pop(10), "0123456789");
    return size / SizeOfFrames(1);
  };
  const auto fade = [&] {
    for (int mounts = 0; mounts < 1000; ++mounts) frames_at_mount();
  };
  EXPECT_GT(frames_at_mount(), 4);
  fade();
  EXPECT_EQ(frames_at_mount(), 1);
  stack().NoteLateThaw(3);
  EXPECT_EQ(frames_at_mount(), 4);
  stack().NoteLateThaw(100'000);
  fade();
  EXPECT_EQ(frames_at_mount(), 1);
}

// outer(kept, dropped) overwrites its second argument with a number and calls
// the native `inner`, which runs `look`.
void LookFromWithin(Ref kept, Ref dropped, FunctionRef<void(Thread&)> look) {
  constexpr char kTwoObjects[] = "(Ljava/lang/Object;Ljava/lang/Object;)V";
  classfile::ClassBuilder builder;
  const uint16_t inner =
      builder.Member(Tag::kMethodRef, "Test", "inner", "()V");
  builder.AddMethod({.name = "inner",
                     .flags = classfile::kAccStatic | classfile::kAccNative});
  builder.AddMethod(
      {.name = "outer",
       .descriptor = kTwoObjects,
       .flags = classfile::kAccStatic | classfile::kAccSynchronized,
       .code = {kIconst1, kIstore1, kInvokestatic, U2(inner), kAload0, kPop,
                kReturn}});
  Class* klass = Define(builder);
  ASSERT_TRUE(InitializeClass(MainThread(), klass)) << TakeThrown();
  static const FunctionRef<void(Thread&)>* to_run;
  to_run = &look;
  MethodOf(klass, "inner", "()V")->native_function =
      [](Thread& thread, Method* /*method*/, Slot* /*arguments*/) {
        (*to_run)(thread);
        return Slot();
      };
  Call(MainThread(), MethodOf(klass, "outer", kTwoObjects), Handle(&kept),
       Handle(&dropped));
  to_run = nullptr;
}

TEST(JavaFrames, WalksThroughCallsFromCpp) {
  std::string seen;
  LookFromWithin(nullptr, nullptr, [&](Thread& /*thread*/) {
    LookFromWithin(nullptr, nullptr, [&](Thread& thread) {
      JavaFrames frames(thread);
      for (JavaFrame frame; frames.Next(frame);) {
        seen += frame.method->name->view();
        seen += "@" + std::to_string(frame.bci) +
                std::string(frame.lock_count, '*') + " ";
      }
    });
  });
  EXPECT_EQ(seen, "inner@0 outer@2* inner@0 outer@2* ");
}

TEST(ThreadRoots, AreTheSlotsThatHoldReferencesNow) {
  const Ref kept = NewObject();
  std::vector<Ref> roots;
  LookFromWithin(kept, NewObject(), [&](Thread& thread) {
    VisitRootsInFrame(thread, Frame::Top(thread).Caller(),
                      [&](Ref* root) { roots.push_back(*root); });
  });
  EXPECT_EQ(roots, std::vector{kept});
}

}  // namespace
}  // namespace tenon::vm
