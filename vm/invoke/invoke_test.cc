#include <cstdint>
#include <string>

#include "gtest/gtest.h"
#include "vm/core/symbols.h"
#include "vm/invoke/constants.h"
#include "vm/invoke/member_name.h"
#include "vm/objects/known.h"
#include "vm/objects/method_types.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum ReferenceKind;
using classfile::Tag;
using classfile::U2;

constexpr char kMemberName[] = "java/lang/invoke/MemberName";
constexpr char kHandle[] = "java/lang/invoke/MethodHandle";

class Invoke : public testing::Test {
 protected:
  Method* Resolve(ReferenceKind kind, const char* named, const char* name,
                  const char* descriptor, Class* caller = nullptr) {
    return ResolveForHandle(
        thread_, caller,
        {kind, JdkClass(named), Intern(name), Intern(descriptor)});
  }

  Thread& thread_ = MainThread();
};

TEST_F(Invoke, AMemberNameGetsTheCheapestKindThatDispatchesRightly) {
  const Ref object = NewInstance(thread_, JdkClass(kMemberName));
  const auto kind_of = [&](const char* named, const char* name, bool dispatch) {
    Method* method = Resolve(
        JdkClass(named)->is_interface() ? kInvokeInterface : kInvokeVirtual,
        named, name, "()I");
    MemberName(object).SetMethod(method, JdkClass(named), dispatch);
    return MemberName(object).kind();
  };
  EXPECT_EQ(kind_of("java/util/ArrayList", "size", true), kInvokeVirtual);
  EXPECT_EQ(kind_of("java/util/ArrayList", "size", false), kInvokeSpecial);
  EXPECT_EQ(kind_of("java/lang/String", "length", true), kInvokeSpecial);
  EXPECT_EQ(kind_of("java/util/List", "size", true), kInvokeInterface);
  EXPECT_EQ(kind_of("java/lang/Runnable", "hashCode", true), kInvokeVirtual);
  EXPECT_FALSE(object.At<Selector*>(pinned::kMemberSelector));
}

TEST_F(Invoke, AnInterfacesMethodNamedThroughAClassIsVirtualWithASelector) {
  constexpr char kList[] = "java/util/AbstractList";
  const Ref object = NewInstance(thread_, JdkClass(kMemberName));
  Method* stream =
      Resolve(kInvokeVirtual, kList, "stream", "()Ljava/util/stream/Stream;");
  MemberName(object).SetMethod(stream, JdkClass(kList), /*dispatch=*/true);
  EXPECT_EQ(MemberName(object).kind(), kInvokeVirtual);
  EXPECT_TRUE(object.At<Selector*>(pinned::kMemberSelector));
  EXPECT_EQ(KnownField<Ref>(kMemberName, "clazz").Get(object),
            MirrorOf(JdkClass(kList)));
}

TEST_F(Invoke, ResolutionFailsAsTheInstructionWould) {
  EXPECT_FALSE(Resolve(kInvokeStatic, "java/lang/String", "length", "()I"));
  EXPECT_EQ(TakeThrown(),
            "IncompatibleClassChangeError: Expected static method "
            "'int java.lang.String.length()'");
  EXPECT_FALSE(Resolve(kInvokeVirtual, "java/util/List", "size", "()I"));
  EXPECT_TRUE(TakeThrown().starts_with("IncompatibleClassChangeError"));
  EXPECT_FALSE(Resolve(kInvokeSpecial, "java/lang/Number", "intValue", "()I"));
  EXPECT_EQ(TakeThrown(),
            "AbstractMethodError: 'int java.lang.Number.intValue()'");
}

TEST_F(Invoke, PolymorphicStubsAreSharedByBasicTypeAndKeptToTheirPackage) {
  const Method* stub =
      Resolve(kInvokeVirtual, kHandle, "invokeBasic", "(Z[J)S");
  ASSERT_TRUE(stub);
  EXPECT_EQ(Resolve(kInvokeVirtual, kHandle, "invokeBasic", "(ILA;)I"), stub);
  EXPECT_NE(Resolve(kInvokeVirtual, kHandle, "invokeBasic", "(FLA;)I"), stub);
  EXPECT_FALSE(Resolve(kInvokeVirtual, kHandle, "invokeExact", "()V"));
  EXPECT_EQ(TakeThrown(), "NoSuchMethodError: method resolution failed");
  EXPECT_FALSE(Resolve(kInvokeVirtual, kHandle, "invokeBasic", "()V",
                       JdkClass("java/lang/String")));
  EXPECT_TRUE(TakeThrown().starts_with("IllegalAccessError"));
}

TEST_F(Invoke, ConstantsResolveToObjectsOrToTheirErrors) {
  classfile::ClassBuilder builder("Test", classfile::kJava8);
  const auto constant = [&](Tag tag, const char* text) {
    return builder.Constant(tag, U2(builder.Utf8(text)));
  };
  const uint16_t number = builder.Constant(Tag::kInteger, classfile::U4(-7));
  const uint16_t text = constant(Tag::kString, "text");
  const uint16_t type = constant(Tag::kMethodType, "([[JLTest;)V");
  const uint16_t bad_type = constant(Tag::kMethodType, "()LMissing;");
  const uint16_t bad_handle = builder.Constant(
      Tag::kMethodHandle,
      {static_cast<int>(kGetField),
       U2(builder.Member(Tag::kFieldRef, "Test", "missing", "I"))});
  Class* holder = Define(builder);
  const auto resolve = [&](uint16_t index) {
    return ResolveConstant(thread_, holder, index);
  };
  EXPECT_EQ(Unbox(resolve(number)).As<int32_t>(), -7);
  EXPECT_EQ(resolve(text), InternString(thread_, "text"));
  EXPECT_EQ(DescriptorOfMethodType(resolve(type)), "([[JLTest;)V");
  EXPECT_FALSE(resolve(bad_type));
  EXPECT_EQ(TakeThrown(), "NoClassDefFoundError: Missing");
  EXPECT_FALSE(resolve(bad_handle));
  EXPECT_TRUE(TakeThrown().starts_with("NoSuchFieldError"));
}

}  // namespace
}  // namespace tenon::vm
