#include <jni.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/initialization.h"
#include "vm/core/safepoints.h"
#include "vm/core/stubs.h"
#include "vm/jni/call_stubs.h"
#include "vm/jni/native_call.h"
#include "vm/jni/native_prefixes.h"
#include "vm/jni/references.h"
#include "vm/objects/call.h"
#include "vm/settings/text.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm::jni {
namespace {

using classfile::kAccNative;
using classfile::kAccStatic;

uint32_t CountPlaces(LocalReferences& locals) {
  uint32_t count = 0;
  locals.Visit([&](Ref* /*root*/) { ++count; });
  return count;
}

TEST(LocalReferences, ALoopThatDeletesWhatItMakesTakesConstantSpace) {
  LocalReferences locals;
  std::vector<jobject> kept(100);
  for (uint32_t i = 0; i < kept.size(); ++i) kept[i] = locals.Add(Ref(i + 1));
  for (int i = 0; i < 10'000; ++i) {
    LocalReferences::Delete(locals.Add(Ref(999)));
  }
  EXPECT_LE(CountPlaces(locals), 256);
  for (uint32_t i = 0; i < kept.size(); ++i) {
    ASSERT_EQ(Resolve(kept[i]), Ref(i + 1));
  }
}

TEST(LocalReferences, AFrameTakesNoHoleOfAnOlderOneAndNoPlaceTwice) {
  LocalReferences locals;
  for (int i = 0; i < 33; ++i) LocalReferences::Delete(locals.Add(Ref(1)));
  const LocalReferences::Mark mark = locals.Enter();
  for (int i = 0; i < 100; ++i) locals.Add(Ref(2));
  locals.Leave(mark);
  locals.Visit([](Ref* root) { ASSERT_FALSE(*root); });
  std::set<jobject> places;
  for (int i = 0; i < 200; ++i) places.insert(locals.Add(Ref(3)));
  EXPECT_EQ(places.size(), 200);
}

TEST(LocalReferences, ANativeMethodPopsOnlyItsOwnFramesAndLeavesNone) {
  LocalReferences locals;
  locals.PushFrame();
  locals.Add(Ref(1));
  const LocalReferences::Mark mark = locals.Enter();
  locals.Add(Ref(2));
  locals.PopFrame();
  EXPECT_EQ(CountPlaces(locals), 2);
  locals.PushFrame();
  locals.Add(Ref(3));
  locals.Leave(mark);
  EXPECT_EQ(CountPlaces(locals), 1);
  locals.PopFrame();
  EXPECT_EQ(CountPlaces(locals), 0);
}

TEST(GlobalReferences, OneThatIsDeletedTwiceIsUsedAgainOnce) {
  const Ref object = NewObject();
  jobject deleted = NewGlobalReference(object, ReferenceKind::kGlobal);
  DeleteGlobalReference(deleted);
  DeleteGlobalReference(deleted);
  EXPECT_EQ(NewGlobalReference(object, ReferenceKind::kGlobal), deleted);
  EXPECT_NE(NewGlobalReference(object, ReferenceKind::kGlobal), deleted);
  EXPECT_EQ(Resolve(deleted), object);
  EXPECT_FALSE(NewGlobalReference(nullptr, ReferenceKind::kWeak));
}

// A static native method that is bound to `function`.
template <typename Function>
Method* Bind(const char* descriptor, Function* function) {
  classfile::ClassBuilder builder;
  builder.AddMethod(
      {.descriptor = descriptor, .flags = kAccStatic | kAccNative});
  Class* klass = Define(builder);
  EXPECT_TRUE(InitializeClass(MainThread(), klass));
  SetJniFunction(&klass->methods[0], reinterpret_cast<void*>(function));
  return &klass->methods[0];
}

TEST(NativeCall, ArgumentsOfBothKindsOverflowToTheStackInOrder) {
  static std::string seen;
  Method* method = Bind(
      "(BDJF[ID[IFDFDFSFDJ)F",
      +[](JNIEnv* env, jclass /*holder*/, jbyte a, jdouble b, jlong c, jfloat d,
          jobject object, jdouble e, jobject null, jfloat f, jdouble g,
          jfloat h, jdouble i, jfloat j, jshort k, jfloat l, jdouble m,
          jlong n) {
        seen = Format("%d %g %ld %g %d %g %d %g %g %g %g %g %d %g %g %ld", a, b,
                      c, d, env->GetObjectRefType(object), e, null == nullptr,
                      f, g, h, i, j, k, l, m, n);
        return 0.25F;
      });
  Thread& thread = MainThread();
  const Local object(thread, NewObject());
  EXPECT_EQ(Call<float>(thread, method, int8_t{-1}, 2.0, int64_t{1} << 40, 4.0F,
                        object, 5.0, nullptr, 6.0F, 7.0, 8.0F, 9.0, 10.0F,
                        int16_t{-11}, 12.0F, 13.0, int64_t{-14}),
            0.25F);
  EXPECT_EQ(seen, "-1 2 1099511627776 4 1 5 1 6 7 8 9 10 -11 12 13 -14");
}

TEST(NativeCall, ANarrowResultIgnoresTheRestOfItsRegister) {
  const auto result_as = [](const char* descriptor) {
    return Call<int32_t>(MainThread(),
                         Bind(descriptor, +[] { return 0x1234'8082; }));
  };
  EXPECT_EQ(result_as("()Z"), 1);
  EXPECT_EQ(result_as("()B"), -0x7e);
  EXPECT_EQ(result_as("()C"), 0x8082);
  EXPECT_EQ(result_as("()S"), -0x7f7e);
}

bool HasStub(const Method* method) {
  return method->entry_offset != EntryOffsetOf(tenon_native_entry);
}

// Returns the last result.
int32_t CallUntilItHasStub(Method* method, int32_t argument) {
  for (uint32_t i = 0; i <= Heat::kCallsBeforeFencedStub && !HasStub(method);
       ++i) {
    Call<int32_t>(MainThread(), method, argument);
  }
  EXPECT_TRUE(HasStub(method));
  return Call<int32_t>(MainThread(), method, argument);
}

jint Negate(JNIEnv* /*env*/, jclass /*holder*/, jint value) { return -value; }

TEST(CallStubs, HotMethodsOfOneShapeShareAStub) {
  Method* first = Bind("(I)I", Negate);
  Method* second =
      Bind("(S)I", +[](JNIEnv*, jclass, jshort value) { return value + 1; });
  EXPECT_EQ(CallUntilItHasStub(first, 3), -3);
  EXPECT_EQ(Call<int32_t>(MainThread(), second, 3), 4);
  EXPECT_FALSE(HasStub(second));
  EXPECT_EQ(CallUntilItHasStub(second, 3), 4);
  EXPECT_EQ(first->entry_offset, second->entry_offset);
}

TEST(CallStubs, OneIsLostByUnbindingOrRedefiningAndComesBack) {
  Method* method = Bind("(I)I", Negate);
  CallUntilItHasStub(method, 0);
  SetJniFunction(method, nullptr);
  Call<int32_t>(MainThread(), method, 0);
  EXPECT_TRUE(TakeThrown().starts_with("UnsatisfiedLinkError"));
  SetJniFunction(method, reinterpret_cast<void*>(Negate));
  EXPECT_EQ(CallUntilItHasStub(method, 5), -5);
  SetBody(*method, *method->holder->file, *method->info);
  EXPECT_FALSE(HasStub(method));
  EXPECT_EQ(CallUntilItHasStub(method, 6), -6);
}

TEST(CallStubs, ArgumentsMayChangePlacesAndTheReturnMayFence) {
  Method* method = Bind(
      "(IIII)I", +[](JNIEnv*, jclass, jint a, jint b, jint c, jint d) {
        return a * 1000 + b * 100 + c * 10 + d;
      });
  const CallShape shape = {4,
                           BasicType::kInt,
                           {{2, {3}}, {3, {2}}, {4, {0}}, {5, {1}}},
                           CallShape::Jni{true, false}};
  EXPECT_EQ(Call<int32_t>(MainThread(), method, 1, 2, 3, 4), 1234);
  const bool was_fence_free = internal::alerters_fence_all.exchange(false);
  const Address stub = StubFor(shape);
  if (was_fence_free) internal::alerters_fence_all = true;
  OfferEntry(*method, stub);
  EXPECT_EQ(Call<int32_t>(MainThread(), method, 1, 2, 3, 4), 4312);
}

TEST(NativePrefixes, LeadFromAWrapperToItsNativeAndBack) {
  classfile::ClassBuilder builder;
  for (const char* name : {"run", "a_run"}) {
    builder.AddMethod({.name = name, .code = {classfile::Opcode::kReturn}});
  }
  for (const char* name : {"c_a_run", "a_c_run"}) {
    builder.AddMethod({.name = name, .flags = kAccNative});
  }
  const std::span<Method> methods = Define(builder)->methods;
  // The second transformer has left this class alone.
  SetNativePrefixes({"a_", "b_", "c_"});
  EXPECT_EQ(NativeWrappedBy(&methods[0]), &methods[2]);
  EXPECT_EQ(WrapperOf(&methods[2]), &methods[0]);
  EXPECT_FALSE(WrapperOf(&methods[3]));
  SetNativePrefixes({});
  EXPECT_FALSE(WrapperOf(&methods[2]));
}

}  // namespace
}  // namespace tenon::vm::jni
