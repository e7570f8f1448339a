#include <cstdint>
#include <functional>
#include <utility>

#include "gtest/gtest.h"
#include "vm/classes/initialization.h"
#include "vm/continuations/freezer.h"
#include "vm/locks/monitors.h"
#include "vm/objects/call.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/stacks/frozen_stack.h"
#include "vm/stacks/java_frames.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm::continuations {
namespace {

using enum classfile::Opcode;
using classfile::kAccNative;
using classfile::kAccStatic;
using classfile::Tag;
using classfile::U2;

constexpr char kContinuation[] = "jdk/internal/vm/Continuation";

std::function<void(Thread&)>* at_bottom;
int returns_seen;

// A continuation that runs
//
//   void run() { down(depth, this); }
//   static void down(int depth, Object kept) {
//     if (depth != 0) down(depth - 1, kept); else bottom();
//     returned(depth, kept);
//   }
class Continuations : public testing::Test {
 protected:
  void Make(int depth, std::function<void(Thread&)> bottom) {
    constexpr char kStep[] = "(ILjava/lang/Object;)V";
    classfile::ClassBuilder builder("Test", classfile::kJava5,
                                    "java/lang/Thread");
    const auto call = [&](const char* name, const char* descriptor) {
      return classfile::Blob{
          kInvokestatic,
          U2(builder.Member(Tag::kMethodRef, "Test", name, descriptor))};
    };
    builder.AddMethod({.name = "bottom", .flags = kAccStatic | kAccNative});
    builder.AddMethod({.name = "returned",
                       .descriptor = kStep,
                       .flags = kAccStatic | kAccNative});
    builder.AddMethod(
        {.name = "down",
         .descriptor = kStep,
         .code = {kIload0, kIfeq, U2(13), kIload0, kIconst1, kIsub, kAload1,
                  call("down", kStep), kGoto, U2(6), call("bottom", "()V"),
                  kIload0, kAload1, call("returned", kStep), kReturn}});
    builder.AddMethod(
        {.name = "run",
         .flags = classfile::kAccPublic,
         .code = {kSipush, U2(depth), kAload0, call("down", kStep), kReturn}});
    Class* klass = Define(builder);
    ASSERT_TRUE(InitializeClass(thread_, klass)) << TakeThrown();

    bottom_ = std::move(bottom);
    at_bottom = &bottom_;
    returns_seen = 0;
    MethodOf(klass, "bottom", "()V")->native_function =
        [](Thread& thread, Method* /*method*/, Slot* /*arguments*/) {
          (*at_bottom)(thread);
          return Slot();
        };
    MethodOf(klass, "returned", kStep)->native_function =
        [](Thread& /*thread*/, Method* method, Slot* arguments) {
          EXPECT_EQ(arguments[0].As<int32_t>(), returns_seen++);
          EXPECT_EQ(arguments[1].As<Ref>().klass(), method->holder);
          return Slot();
        };
    ASSERT_TRUE(InitializeClass(thread_, JdkClass(kContinuation)));
    continuation_ = NewInstance(thread_, JdkClass(kContinuation));
    KnownField<Ref>(kContinuation, "target")
        .Set(continuation_, NewInstance(thread_, klass));
  }

  void Run(Thread& thread) {
    Call(thread,
         MethodOf(JdkClass(kContinuation), "enterSpecial",
                  "(Ljdk/internal/vm/Continuation;ZZ)V"),
         Handle(&continuation_), false, is_virtual_thread_);
    EXPECT_EQ(TakeThrown(thread), "");
  }

  static void Leave(Thread& thread) {
    Freezer freezer(thread);
    ASSERT_EQ(freezer.Prepare(), Pinning::kNone);
    freezer.Unmount(/*waiter=*/nullptr);
  }

  Thread& thread_ = MainThread();
  Ref continuation_;
  bool is_virtual_thread_ = false;
  std::function<void(Thread&)> bottom_;
};

TEST_F(Continuations, ADeepOneGoesOnWhereItLeftOffOnAnotherThread) {
  Make(500, Leave);
  Run(thread_);
  EXPECT_EQ(returns_seen, 0);
  int frozen_calls = 0;
  JavaFrames frames = JavaFrames::Frozen(thread_, continuation_);
  for (JavaFrame frame; frames.Next(frame);) {
    frozen_calls += frame.method->name->view() == "down" ? 1 : 0;
  }
  EXPECT_EQ(frozen_calls, 501);

  Peer("carrier", [this](Thread& other) { Run(other); }).Join();
  EXPECT_EQ(returns_seen, 501);
  EXPECT_TRUE(FrozenStack(continuation_).empty());
}

TEST_F(Continuations, AVirtualThreadTakesItsLocksAlong) {
  const Ref object = NewObject();
  is_virtual_thread_ = true;
  Make(1, [object](Thread& thread) {
    LockObject(thread, object);
    Leave(thread);
  });
  Run(thread_);
  EXPECT_TRUE(object.header().is_locked());
  EXPECT_FALSE(HoldsLock(thread_, object));
  Run(thread_);
  EXPECT_FALSE(object.header().is_locked());
}

TEST_F(Continuations, EachReasonToStayIsNamed) {
  Make(0, [](Thread& thread) {
    const auto expect = [&](Pinning pinning) {
      EXPECT_EQ(PinningOf(thread, *thread.mount), pinning);
      EXPECT_EQ(Freezer(thread).Prepare(), pinning);
    };
    expect(Pinning::kNone);
    ++thread.mount->pins;
    expect(Pinning::kCriticalSection);
    --thread.mount->pins;
    LockObject(thread, NewObject());
    expect(Pinning::kMonitor);
    UnlockNewest(thread, 1);

    Method* bottom = Frame::Top(thread).At<Method*>(Frame::kNativeMethodOffset);
    std::function<void(Thread&)> within = [&](Thread& /*same*/) {
      expect(Pinning::kNative);
    };
    at_bottom = &within;
    Call(thread, bottom);
    at_bottom = nullptr;
  });
  Run(thread_);
  EXPECT_EQ(returns_seen, 1);
}

}  // namespace
}  // namespace tenon::vm::continuations
