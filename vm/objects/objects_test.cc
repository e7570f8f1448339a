#include "vm/objects/objects.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "vm/classes/initialization.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/call.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/objects/stack_trace.h"
#include "vm/objects/strings.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum classfile::Opcode;

class Objects : public testing::Test {
 protected:
  Local Counting(int32_t length) {
    const Ref array = NewArray(thread_, BasicType::kInt, length);
    std::iota(array.Elements<int32_t>().begin(),
              array.Elements<int32_t>().end(), 0);
    return Local(thread_, array);
  }
  Local ArrayOf(const char* component, int32_t length) {
    return Local(thread_, NewArrayOf(thread_, JdkClass(component), length));
  }

  Thread& thread_ = MainThread();
};

TEST_F(Objects, AStringIsLatin1WheneverItCanBe) {
  const std::vector<uint16_t> narrow = {0, 0xff};
  const Ref string = NewString(thread_, narrow);
  EXPECT_TRUE(StringChars(string).is_latin1());
  EXPECT_EQ(ToUtf8(string), "\xc0\x80\xc3\xbf");
  EXPECT_EQ(InternString(string), InternString(thread_, "\xc0\x80\xc3\xbf"));
  const StringChars wide(NewString(thread_, "a\xc4\x80"));
  EXPECT_EQ(wide.length(), 2);
  EXPECT_EQ(wide[1], 0x100);
}

TEST_F(Objects, InterningDoesNotTakeUtf8ForLatin1) {
  const Ref two_letters = InternString(thread_, "\xc3\x83\xc2\xa9");
  ASSERT_EQ(StringChars(two_letters).bytes(), "\xc3\xa9");
  EXPECT_NE(InternString(thread_, "\xc3\xa9"), two_letters);
}

TEST_F(Objects, ALongCopyMayOverlapEitherWay) {
  constexpr int32_t kLength = 3'000'000;  // Many steps.
  const Local array = Counting(kLength);
  const std::span<int32_t> numbers = array->Elements<int32_t>();
  const auto breaks_count = [](int32_t a, int32_t b) { return b != a + 1; };
  CopyArray(thread_, array, 0, array, 1, kLength - 1);
  EXPECT_EQ(std::ranges::adjacent_find(numbers.subspan(1), breaks_count),
            numbers.end());
  CopyArray(thread_, array, 2, array, 0, kLength - 2);
  EXPECT_EQ(std::ranges::adjacent_find(numbers, breaks_count),
            numbers.end() - 3);
  EXPECT_EQ(numbers.front(), 1);
}

TEST_F(Objects, TheBoundsOfACopyDoNotOverflow) {
  const Local array = Counting(4);
  CopyArray(thread_, array, 4, array, 4, 0);
  EXPECT_EQ(TakeThrown(), "");
  CopyArray(thread_, array, 0, array, INT32_MAX, 2);
  EXPECT_EQ(TakeThrown(),
            "ArrayIndexOutOfBoundsException: arraycopy: last destination index "
            "2147483649 out of bounds for int[4]");
}

TEST_F(Objects, ACheckedCopyStopsAtTheFirstElementThatDoesNotFit) {
  const Local from = ArrayOf("java/lang/Object", 4);
  const Local to = ArrayOf("java/lang/String", 4);
  const Ref text = NewString(thread_, "text");
  for (const int32_t i : {1, 3}) SetElement(*from, i, text);
  SetElement(*from, 2, NewObject());
  CopyArray(thread_, from, 0, to, 0, 4);
  EXPECT_TRUE(TakeThrown().starts_with(
      "ArrayStoreException: arraycopy: element type mismatch"));
  EXPECT_EQ(ElementAt(*to, 1), text);
  EXPECT_FALSE(ElementAt(*to, 2) || ElementAt(*to, 3));
}

TEST_F(Objects, EveryLengthOfAMultiArrayIsCheckedThoughAnEarlierIsZero) {
  EXPECT_FALSE(NewMultiArray(thread_, JdkClass("[[[J"), {{0, -2}}));
  EXPECT_EQ(TakeThrown(), "NegativeArraySizeException: -2");
  const Ref row =
      ElementAt(NewMultiArray(thread_, JdkClass("[[[J"), {{2, 3}}), 1);
  EXPECT_EQ(row.length(), 3);
  EXPECT_FALSE(ElementAt(row, 2));
}

TEST_F(Objects, AnArrayThatIsTooLargeIsRefusedWithTheReason) {
  EXPECT_FALSE(NewArray(thread_, BasicType::kByte, INT32_MAX));
  EXPECT_EQ(TakeThrown(),
            "OutOfMemoryError: Requested array size exceeds VM limit");
  EXPECT_FALSE(NewArray(thread_, BasicType::kLong, 1 << 29));  // 4 GB.
  EXPECT_EQ(TakeThrown(), "OutOfMemoryError: Java heap space");
}

TEST_F(Objects, ACloneHasTheContentsButNotTheHash) {
  const Local array = Counting(3);
  IdentityHash(thread_, *array);
  const Ref copy = Clone(thread_, array);
  EXPECT_EQ(copy.Elements<int32_t>()[2], 2);
  EXPECT_EQ(copy.header().hash(), 0);
  EXPECT_FALSE(Clone(thread_, Local(thread_, NewObject())));
  EXPECT_EQ(TakeThrown(), "CloneNotSupportedException: java.lang.Object");
}

TEST_F(Objects, ABoxNarrowsAndExtendsByItsType) {
  const auto through = [&](BasicType type) {
    const Ref box = Box(thread_, type, Slot::Of(0x1fffe));
    return BoxedType(box) == type ? Unbox(box).As<int32_t>() : 1;
  };
  EXPECT_EQ(through(BasicType::kBoolean), 0);
  EXPECT_EQ(through(BasicType::kByte), -2);
  EXPECT_EQ(through(BasicType::kChar), 0xfffe);
  EXPECT_EQ(through(BasicType::kShort), -2);
  EXPECT_EQ(BoxedType(NewObject()), BasicType::kReference);
}

TEST_F(Objects, HashingAMirrorDoesNotDisturbTheThreadsSequence) {
  const Ref mirror = MirrorOf(JdkClass("[[[[[S"));
  RestartIdentityHashes(thread_);
  const Ref first = NewObject();
  const int32_t hash = IdentityHash(thread_, first);
  EXPECT_NE(IdentityHash(thread_, NewObject()), hash);
  EXPECT_EQ(IdentityHash(thread_, first), hash);
  RestartIdentityHashes(thread_);
  ASSERT_EQ(mirror.header().hash(), 0);
  IdentityHash(thread_, mirror);
  EXPECT_EQ(IdentityHash(thread_, NewObject()), hash);
}

TEST_F(Objects, AThrowReplacesWhatIsPending) {
  Throw(thread_, Throwable::kInternalError, "first");
  ThrowIndexOutOfBounds(thread_, -1, 0);
  EXPECT_TRUE(IsPending(thread_, Throwable::kIndexOutOfBoundsException));
  EXPECT_FALSE(IsPending(thread_, Throwable::kError));
  EXPECT_EQ(
      TakeThrown(),
      "ArrayIndexOutOfBoundsException: Index -1 out of bounds for length 0");
}

TEST_F(Objects, ABacktraceKnowsItsOriginAndKeepsThatClassLoaded) {
  classfile::ClassBuilder builder;
  builder.AddMethod({.code = {kIconst1, kIconst0, kIdiv, kPop, kReturn}});
  Class* klass = Define(builder);
  ASSERT_TRUE(InitializeClass(thread_, klass));
  Call(thread_, &klass->methods[0]);
  const Local thrown(thread_, thread_.TakeException());
  const JavaFrame origin = OriginOf(*thrown).value_or(JavaFrame());
  EXPECT_EQ(origin.method, &klass->methods[0]);
  EXPECT_EQ(origin.bci, 2);

  KnownField<Ref> backtrace("java/lang/Throwable", "backtrace");
  ASSERT_TRUE(Backtrace(backtrace.Get(*thrown)).has_anchors());
  EXPECT_EQ(ElementAt(backtrace.Get(*thrown), 1), klass->loader->java_object());
  DetachStackTrace(thread_, thrown);
  EXPECT_FALSE(backtrace.Get(*thrown));
  EXPECT_EQ(KnownField<Ref>("java/lang/Throwable", "stackTrace")
                .Get(*thrown)
                .length(),
            1);
}

}  // namespace
}  // namespace tenon::vm
