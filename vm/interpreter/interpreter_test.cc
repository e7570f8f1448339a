#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "vm/classes/initialization.h"
#include "vm/core/quick_opcodes.h"
#include "vm/interpreter/prelinking.h"
#include "vm/interpreter/prepare.h"
#include "vm/objects/call.h"
#include "vm/testing/test_vm.h"

namespace tenon::vm {
namespace {

using enum classfile::Opcode;
using classfile::Blob;
using classfile::Tag;
using classfile::U2;
using classfile::U4;

template <typename Enum>
Blob Byte(Enum value) {
  return static_cast<int>(value);
}

// Only a test that runs its code needs it to pass the verifier.
class Preparing : public testing::Test {
 protected:
  std::vector<uint8_t> Prepare(const classfile::MethodSpec& method) {
    classfile::ClassBuilder builder = builder_;
    builder.AddMethod(method);
    klass_ = Define(builder);
    code_ = PreparedCodeOf(&klass_->methods[0]);
    return bytes();
  }
  std::vector<uint8_t> bytes() const {
    return {code_->bytes, code_->profile()};
  }

  Thread& thread_ = MainThread();
  classfile::ClassBuilder builder_;
  Class* klass_ = nullptr;
  MethodCode* code_ = nullptr;
};

TEST_F(Preparing, OperandsTurnLittleEndianExceptInSwitches) {
  const Blob cases = {kLookupswitch, U4(0x0102), U4(0)};
  EXPECT_EQ(Prepare({.code = {kSipush, 1, 2, cases, kGotoW, 1, 2, 3, 4}}),
            (Blob{kSipush, 2, 1, cases, kGotoW, 4, 3, 2, 1}).bytes());
}

TEST_F(Preparing, ANarrowLocalIsComplementedAndAWideOneGetsItsForm) {
  EXPECT_EQ(
      Prepare({.code = {kAload, 5, kIinc, 0, 9, kWide, kDstore, 1, 2, kWide,
                        kIinc, 1, 2, 3, 4}}),
      (Blob{kAload, 0xfa, kIinc, 0xff, 9, kWide, Byte(WideForm::kStoreLong), 2,
            1, kWide, Byte(WideForm::kIncrement), 2, 1, 4, 3})
          .bytes());
}

TEST_F(Preparing, SitesAreNumberedAndEveryCallIsThreeBytesLong) {
  const uint16_t type = builder_.Class("I");
  const uint16_t run =
      builder_.Member(Tag::kInterfaceMethodRef, "I", "run", "()V");
  EXPECT_EQ(Prepare({.code = {kCheckcast, U2(type), kInvokeinterface, U2(run),
                              1, 0, kInstanceof, U2(type)}}),
            (Blob{kCheckcast, 0, 0, kInvokeinterface, 1, 0, Byte(Quick::kSkip),
                  0, kInstanceof, 2, 0})
                .bytes());
  EXPECT_EQ(&code_->SiteAt(8) + 1, reinterpret_cast<Site*>(code_->bytes));
}

TEST_F(Preparing, ANumberIsInItsSlotAtOnceAndAnObjectIsNot) {
  // The class and its superclass have the first two slots.
  const uint16_t number = builder_.Constant(Tag::kInteger, U4(77));
  const uint16_t text = builder_.Constant(Tag::kString, U2(builder_.Utf8("")));
  EXPECT_EQ(Prepare({.code = {kLdc, number, kLdcW, U2(text)}}),
            (Blob{kLdc, 2, Byte(Quick::kLoadUnresolved), 3, 0}).bytes());
  EXPECT_EQ(reinterpret_cast<intptr_t>(code_->resolved_slots[2].load()), 77);
}

TEST_F(Preparing, AReturnNarrowsItsResultAndChecksAnyLocks) {
  EXPECT_EQ(Prepare({.descriptor = "()F", .code = {kFreturn}}),
            Blob(kIreturn).bytes());
  EXPECT_EQ(Prepare({.descriptor = "()Z", .code = {kIreturn}}),
            Byte(Quick::kReturnBoolean).bytes());
  EXPECT_EQ(Prepare({.descriptor = "()C", .code = {kIreturn, kMonitorexit}}),
            (Blob{Byte(Quick::kReturnChecked), kMonitorexit}).bytes());
  EXPECT_EQ(code_->return_opcode, static_cast<uint8_t>(Quick::kReturnChar));
}

TEST_F(Preparing, PrelinkingInitializesNothingAndQuickeningCanBeUndone) {
  builder_.AddField(classfile::kAccStatic, "f", "I");
  const uint16_t field = builder_.Member(Tag::kFieldRef, "Test", "f", "I");
  const std::vector<uint8_t> fresh = Prepare(
      {.descriptor = "()I", .code = {kNop, kGetstatic, U2(field), kIreturn}});
  ASSERT_TRUE(LinkClass(thread_, klass_));
  const auto linked = [&] {
    std::vector<uint32_t> bcis;
    ForEachLinkedInstruction(code_, [&](uint32_t bci) { bcis.push_back(bci); });
    return bcis;
  };
  EXPECT_TRUE(linked().empty());
  Prelink(thread_, code_, 1);
  EXPECT_EQ(linked(), std::vector{1U});
  EXPECT_FALSE(klass_->is_initialized());

  Unquicken(code_, 1);
  Call(thread_, code_->method);
  EXPECT_TRUE(klass_->is_initialized());
  EXPECT_EQ(bytes()[1], static_cast<uint8_t>(Quick::kGetStaticInt));
  Unquicken(code_, 1);
  EXPECT_EQ(bytes(), fresh);
}

TEST_F(Preparing, UnwindingFindsTheFirstHandlerThatCoversAndMatches) {
  const uint16_t error = builder_.Class("java/lang/Error");
  const uint16_t runtime = builder_.Class("java/lang/RuntimeException");
  Prepare(
      {.descriptor = "()I",
       .code = {kNop, kAconstNull, kAthrow, kIconst1, kIreturn, kIconst2,
                kIreturn},
       .handlers = {
           {0, 2, 3, 0}, {0, 3, 3, error}, {2, 3, 5, runtime}, {0, 3, 3, 0}}});
  ASSERT_TRUE(InitializeClass(thread_, klass_)) << TakeThrown();
  EXPECT_EQ(Call<int32_t>(thread_, code_->method), 2);
  EXPECT_EQ(code_->profile()[2] & MethodCode::kThrew, MethodCode::kThrew);
}

}  // namespace
}  // namespace tenon::vm
