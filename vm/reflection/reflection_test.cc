#include "vm/reflection/reflection.h"

#include <cstdint>
#include <string>

#include "gtest/gtest.h"
#include "vm/objects/objects.h"
#include "vm/reflection/native_table.h"
#include "vm/reflection/widening.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum BasicType;

TEST(Widen, AllowsExactlyTheConversionsOfTheLanguage) {
  std::string allowed;
  for (const BasicType from : kPrimitiveTypes) {
    allowed += {classfile::DescriptorChar(from), ':'};
    for (const BasicType to : kPrimitiveTypes) {
      if (Widen(MainThread(), Slot(), from, to)) {
        allowed += classfile::DescriptorChar(to);
      } else {
        ASSERT_EQ(TakeThrown(),
                  "IllegalArgumentException: argument type mismatch");
      }
    }
    allowed += ' ';
  }
  EXPECT_EQ(allowed, "Z:Z C:CFDIJ F:FD D:D B:FDBSIJ S:FDSIJ I:FDIJ J:FDJ V:V ");
}

TEST(Widen, KeepsTheSignAndRoundsOnce) {
  const auto widen = [](auto value, BasicType from, BasicType to) {
    return Widen(MainThread(), Slot::Of(value), from, to).value_or(Slot());
  };
  EXPECT_EQ(widen(int8_t{-3}, kByte, kLong).As<int64_t>(), -3);
  EXPECT_EQ(widen(uint16_t{0xffff}, kChar, kDouble).As<double>(), 65535);
  EXPECT_EQ(widen(0.1F, kFloat, kDouble).As<double>(), double{0.1F});
  // By way of a double, the last bit is lost and the rest is a tie.
  constexpr int64_t kAboveTie = (int64_t{1} << 60) + (int64_t{1} << 36) + 1;
  EXPECT_EQ(widen(kAboveTie, kLong, kFloat).As<float>(), 0x1.000002p60F);
}

Class* ChooseClass(Thread& /*thread*/, int64_t wide, Class* first, double real,
                   int8_t narrow, Class* second) {
  return wide == INT64_MIN && real == 0.5 && narrow == -1 ? first : second;
}

TEST(NativeTable, AnAdapterSkipsSecondSlotsAndTranslatesMirrors) {
  const Ref mirror = MirrorOf(JdkClass("java/lang/String"));
  Slot arguments[] = {
      Slot::Of(INT64_MIN), Slot(), Slot::Of(mirror), Slot::Of(0.5), Slot(),
      Slot::Of(-1),        Slot()};
  Method method;
  method.argument_slots = std::size(arguments);
  EXPECT_EQ(kNative<ChooseClass>(MainThread(), &method, arguments).As<Ref>(),
            mirror);
  arguments[5] = Slot::Of(1);
  EXPECT_FALSE(
      kNative<ChooseClass>(MainThread(), &method, arguments).As<Ref>());
}

TEST(NativeTable, BindsByTheWholeNameAndOnlyForTheBootLoader) {
  const Class* object = JdkClass("java/lang/Object");
  EXPECT_NE(FindBuiltInNative(MethodOf(object, "notify", "()V")),
            FindBuiltInNative(MethodOf(object, "notifyAll", "()V")));
  // `wait0` is listed, and this is not.
  EXPECT_FALSE(FindBuiltInNative(MethodOf(object, "wait", "(J)V")));

  constexpr char kUnsafe[] = "jdk/internal/misc/Unsafe";
  classfile::ClassBuilder namesake(kUnsafe);
  namesake.AddMethod({.name = "fullFence", .flags = classfile::kAccNative});
  EXPECT_TRUE(
      FindBuiltInNative(MethodOf(JdkClass(kUnsafe), "fullFence", "()V")));
  EXPECT_FALSE(FindBuiltInNative(&Define(namesake)->methods[0]));
}

TEST(Reflection, EachMemberIsFoundAgainFromItsObject) {
  Class* klass = JdkClass("java/lang/Integer");
  for (Method& method : klass->methods) {
    if (method.info->IsClassInitializer()) continue;
    const Ref reflected = NewReflectedMethod(MainThread(), &method);
    ASSERT_EQ(MethodOfReflected(reflected), &method);
    ASSERT_EQ(reflected.klass()->name->view().ends_with("Constructor"),
              method.info->IsConstructor());
    ASSERT_FALSE(FieldOfReflected(reflected));
  }
  for (Field& field : klass->fields) {
    const Ref reflected = NewReflectedField(MainThread(), &field);
    ASSERT_EQ(FieldOfReflected(reflected), &field);
    ASSERT_FALSE(MethodOfReflected(reflected));
  }
}

TEST(Reflection, RefusesToAllocateWhatHasNoPlainInstances) {
  for (const char* name :
       {"java/lang/Number", "java/lang/Runnable", "[I", "java/lang/Class"}) {
    EXPECT_FALSE(AllocateInstance(MainThread(), JdkClass(name))) << name;
    EXPECT_NE(TakeThrown(), "") << name;
  }
}

}  // namespace
}  // namespace tenon::vm
