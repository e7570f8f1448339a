#include <jvmti.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/arena.h"
#include "classfile/testing/class_builder.h"
#include "gtest/gtest.h"
#include "vm/agents/lineage.h"
#include "vm/agents/merged_pool.h"
#include "vm/agents/renumbering.h"
#include "vm/agents/schema.h"

namespace tenon::vm::agents {
namespace {

using enum classfile::Opcode;
using classfile::Blob;
using classfile::ClassBuilder;
using classfile::ClassFile;
using classfile::kAccNative;
using classfile::kAccStatic;
using classfile::Tag;
using classfile::U2;
using classfile::U4;

ClassBuilder NewVersion() { return ClassBuilder("Test", classfile::kJava11); }

// Two versions of a class.
class Redefining : public testing::Test {
 protected:
  static void AddIntegers(ClassBuilder& builder, int first, int count) {
    for (int i = 0; i < count; ++i) {
      builder.Constant(Tag::kInteger, U4(first + i));
    }
  }

  MergedPool Merge() {
    file_ = next_.Parse(arena_);
    return {NewLineage(), next_.Parse(arena_)};
  }
  // Returns what prevents it.
  std::string RenumberNext() {
    file_ = next_.Parse(arena_);
    return Renumber(NewLineage(), file_, arena_).value_or("");
  }
  jvmtiError Compare(const ClassBuilder& next) {
    return CompareSchemas(old_.Parse(arena_), next.Parse(arena_));
  }

  Lineage& NewLineage() {
    return *arena_.New<Lineage>(old_.Parse(arena_), arena_);
  }
  const classfile::ConstantPool& pool() const { return file_.constant_pool; }

  Arena arena_;
  ClassBuilder old_ = NewVersion();
  ClassBuilder next_ = NewVersion();
  ClassFile file_;
};

TEST_F(Redefining, OldConstantsKeepTheirIndicesAndAreShared) {
  const uint16_t dropped = old_.Class("Dropped");
  const uint16_t shared = old_.Member(Tag::kFieldRef, "A", "f", "I");
  const uint16_t again = next_.Member(Tag::kFieldRef, "A", "f", "I");
  const uint16_t fresh = next_.Member(Tag::kFieldRef, "A", "f", "J");
  next_.Class("Unused");
  MergedPool merged = Merge();
  EXPECT_EQ(merged.IndexOf(again), shared);
  EXPECT_EQ(merged.IndexOf(0), 0);
  const uint16_t added = merged.IndexOf(fresh);
  ASSERT_TRUE(merged.Finish(file_));
  EXPECT_EQ(pool().ClassNameAt(dropped), "Dropped");
  EXPECT_EQ(pool().MemberRefAt(added).descriptor, "J");
  // "J", its NameAndType and the reference.
  EXPECT_EQ(pool().size(), shared + 1 + 3);
}

TEST_F(Redefining, ALongTakesTwoIndicesAndIsNoDoubleOfTheSameBits) {
  const Blob bits = {U4(1), U4(2)};
  old_.Constant(Tag::kDouble, bits);
  const uint16_t wide = next_.Constant(Tag::kLong, bits);
  const uint16_t narrow = next_.Constant(Tag::kInteger, U4(3));
  MergedPool merged = Merge();
  const uint16_t index = merged.IndexOf(wide);
  EXPECT_EQ(merged.IndexOf(narrow), index + 2);
  ASSERT_TRUE(merged.Finish(file_));
  EXPECT_EQ(pool().TagAt(index), Tag::kLong);
  EXPECT_EQ(pool().LongAt(index), 0x1'0000'0002);
}

TEST_F(Redefining, ADynamicConstantIsNeverSharedAndMayBeItsOwnArgument) {
  uint16_t dynamic = 0;
  for (ClassBuilder* builder : {&old_, &next_}) {
    const uint16_t handle = builder->Constant(
        Tag::kMethodHandle,
        {6, U2(builder->Member(Tag::kMethodRef, "Test", "make", "()I"))});
    const uint16_t site = builder->Constant(
        Tag::kNameAndType, {U2(builder->Utf8("c")), U2(builder->Utf8("I"))});
    dynamic = builder->Constant(Tag::kDynamic, {U2(0), U2(site)});
    builder->AddAttribute("BootstrapMethods",
                          {U2(1), U2(handle), U2(1), U2(dynamic)});
  }
  MergedPool merged = Merge();
  const uint16_t index = merged.IndexOf(dynamic);
  ASSERT_TRUE(merged.Finish(file_));
  EXPECT_NE(index, dynamic);
  ASSERT_EQ(file_.bootstrap_methods.size(), 2);
  EXPECT_EQ(pool().FirstOperand(index), 1);
  EXPECT_EQ(file_.bootstrap_methods[0].arguments[0], dynamic);
  EXPECT_EQ(file_.bootstrap_methods[1].arguments[0], index);
}

TEST_F(Redefining, ThePoolMayFillUpButNotOverflow) {
  AddIntegers(old_, 0,
              UINT16_MAX - 1 - old_.Parse(arena_).constant_pool.size());
  const uint16_t last = next_.Constant(Tag::kInteger, U4(-1));
  const uint16_t too_many = next_.Constant(Tag::kInteger, U4(-2));
  MergedPool merged = Merge();
  EXPECT_EQ(merged.IndexOf(last), UINT16_MAX - 1);
  EXPECT_TRUE(merged.Finish(file_));
  merged.IndexOf(too_many);
  EXPECT_FALSE(merged.Finish(file_));
}

TEST_F(Redefining, AWidenedLdcMovesBranchesPaddingHandlersAndLines) {
  AddIntegers(old_, 0, 300);
  const uint16_t number = next_.Constant(Tag::kInteger, U4(299));
  next_.AddMethod(
      {.code = {kLdc, number,                                   // 0
                kTableswitch, 0, U4(21), U4(7), U4(7), U4(18),  // 2
                kGoto, U2(-20),                                 // 20
                kReturn},                                       // 23
       .handlers = {{2, 24, 23, 0}},
       .code_attributes = {next_.Attribute(
           "LineNumberTable", {U2(2), U2(0), U2(1), U2(2), U2(2)})}});
  ASSERT_EQ(RenumberNext(), "");
  const classfile::Code& code = *file_.methods[0].code;
  // The switch loses its padding, so what follows it stays in place.
  EXPECT_EQ(std::vector(code.bytecode.begin(), code.bytecode.end()),
            (Blob{kLdcW, U2(304), kTableswitch, U4(20), U4(7), U4(7), U4(17),
                  kGoto, U2(-20), kReturn})
                .bytes());
  EXPECT_EQ(code.exception_table[0].start_bci, 3);
  EXPECT_EQ(code.exception_table[0].end_bci, 24);
  EXPECT_EQ(code.LineAt(2), 1);
  EXPECT_EQ(code.LineAt(3), 2);
}

TEST_F(Redefining, ABranchMayGrowToItsLimitAndNoFurther) {
  AddIntegers(old_, 0, 300);
  for (const int offset : {INT16_MAX - 1, INT16_MAX}) {
    next_ = NewVersion();
    Blob code = {kGoto, U2(offset), kLdc,
                 next_.Constant(Tag::kInteger, U4(-1))};
    while (code.size() <= offset) code.Append(kReturn);
    next_.AddMethod({.code = code});
    EXPECT_EQ(
        RenumberNext(),
        offset < INT16_MAX
            ? ""
            : "the method m is too long once its constants are renumbered");
  }
}

TEST_F(Redefining, AnnotationsAreRenumberedAtEveryDepth) {
  AddIntegers(old_, 0, 10);
  const uint16_t type = old_.Utf8("LNote;");
  const uint16_t name = old_.Utf8("value");
  const uint16_t value = old_.Constant(Tag::kInteger, U4(-1));
  // @Note({@Note(-1), Note.value})
  const auto annotation = [](int type, int name, int value) {
    const Blob head = {U2(type), U2(1), U2(name)};
    return Blob{U2(1), head,      '[', U2(2),    '@',     head,
                'I',   U2(value), 'e', U2(type), U2(name)};
  };
  const uint16_t first = next_.Utf8("LNote;");
  next_.Utf8("value");
  next_.Constant(Tag::kInteger, U4(-1));
  next_.AddAttribute("RuntimeVisibleAnnotations",
                     annotation(first, first + 1, first + 2));
  ASSERT_EQ(RenumberNext(), "");
  const classfile::ByteSpan bytes = file_.reflection().annotations;
  EXPECT_EQ(std::vector(bytes.begin(), bytes.end()),
            annotation(type, name, value).bytes());
}

TEST_F(Redefining, MethodsMayChangeOrderAndBecomeNativeButNothingElse) {
  const auto with = [](std::string_view names, uint16_t flags) {
    ClassBuilder builder = NewVersion();
    for (const char& name : names) {
      builder.AddMethod(
          {.name = {&name, 1},
           .flags = flags,
           .code = (flags & kAccNative) != 0 ? Blob() : Blob(kReturn)});
    }
    return builder;
  };
  old_ = with("ab", kAccStatic);
  EXPECT_EQ(Compare(with("ba", kAccStatic | kAccNative)), JVMTI_ERROR_NONE);
  EXPECT_EQ(Compare(with("ac", kAccStatic)),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED);
  EXPECT_EQ(Compare(with("b", kAccStatic)),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED);
  EXPECT_EQ(Compare(with("ab", 0)),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED);
}

TEST_F(Redefining, NestMembersMayChangeOrderButFieldsMayNot) {
  const auto with = [](const char* first, const char* second, bool as_fields) {
    ClassBuilder builder = NewVersion();
    builder.AddAttribute("NestMembers", {U2(2), U2(builder.Class(first)),
                                         U2(builder.Class(second))});
    builder.AddField(0, as_fields ? first : "A", "I");
    builder.AddField(0, as_fields ? second : "B", "I");
    return builder;
  };
  old_ = with("A", "B", true);
  EXPECT_EQ(Compare(with("B", "A", false)), JVMTI_ERROR_NONE);
  EXPECT_EQ(Compare(with("B", "A", true)),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED);
  EXPECT_EQ(Compare(with("A", "C", false)),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED);
  EXPECT_EQ(Compare(ClassBuilder("Other")), JVMTI_ERROR_NAMES_DONT_MATCH);
  EXPECT_EQ(Compare(ClassBuilder("Test", classfile::kJava11, "Base")),
            JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED);
}

}  // namespace
}  // namespace tenon::vm::agents
