// What the parser yields. tests/linking/FormatErrors.java compares what it
// refuses with HotSpot.
#include "classfile/parser.h"

#include <cstdint>
#include <string>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/modified_utf8.h"
#include "classfile/shared_text.h"
#include "classfile/testing/class_builder.h"
#include "classfile/testing/jdk.h"
#include "gtest/gtest.h"

namespace tenon::classfile {
namespace {

using enum Opcode;

TEST(Parser, ReadsConstants) {
  ClassBuilder builder("p/Test", kNewestMajorVersion);
  const uint16_t wide = builder.Constant(Tag::kLong, {U4(-1), U4(-2)});
  const uint16_t method = builder.Member(Tag::kMethodRef, "[I", "m", "()V");
  const uint16_t handle = builder.Constant(Tag::kMethodHandle, {6, U2(method)});
  builder.AddAttribute("BootstrapMethods",
                       {U2(1), U2(handle), U2(1), U2(wide)});
  Arena arena;
  const ClassFile& file = builder.Parse(arena);
  const ConstantPool& pool = file.constant_pool;
  EXPECT_EQ(file.name, "p/Test");
  EXPECT_EQ(pool.LongAt(wide), -2);
  EXPECT_EQ(pool.TagAt(wide + 1), Tag::kInvalid);
  EXPECT_EQ(pool.TagAt(pool.size()), Tag::kInvalid);
  EXPECT_EQ(pool.ClassNameAt(pool.MemberRefAt(method).class_index), "[I");
  EXPECT_EQ(pool.MethodHandleAt(handle).kind, ReferenceKind::kInvokeStatic);
  EXPECT_EQ(file.bootstrap_methods[0].arguments[0], wide);
}

TEST(Parser, ReadsSharedTextAsTheOriginal) {
  const ByteSpan original =
      JdkImage().FindClass("java.base", "java/lang/Double");
  SymbolTable symbols;
  Arena arena;
  const ByteSpan shared = ShareText(original, symbols, arena);
  EXPECT_LT(shared.size(), original.size());
  const ClassFile& plain = *Parse(original, arena, {}).class_file;
  const ClassFile& file =
      *Parse(shared, arena, {.has_shared_text = true}).class_file;
  for (uint16_t i = 0; i < plain.constant_pool.size(); ++i) {
    ASSERT_EQ(file.constant_pool.TagAt(i), plain.constant_pool.TagAt(i));
    if (file.constant_pool.TagAt(i) != Tag::kUtf8) continue;
    EXPECT_EQ(file.constant_pool.Utf8At(i), plain.constant_pool.Utf8At(i));
  }
  EXPECT_EQ(file.OriginalBytes(), plain.OriginalBytes());
  EXPECT_EQ(file.Fingerprint(), plain.Fingerprint());

  // Bytes from outside cannot pose as pointers.
  EXPECT_TRUE(ShareText(shared, symbols, arena).empty());
  EXPECT_EQ(Parse(shared, arena, {}).class_file, nullptr);
  EXPECT_TRUE(ShareText(original.first(500), symbols, arena).empty());
  ReleaseText(shared.data(), symbols);
  EXPECT_EQ(symbols.counted_size(), Bytes(0));
}

TEST(Parser, JoinsLineNumberTables) {
  ClassBuilder builder;
  builder.AddMethod(
      {.descriptor = "(J[DLa)b;)F",
       .flags = 0,
       .code = {kNop, kNop, kNop, kReturn},
       .code_attributes = {
           builder.Attribute("LineNumberTable", {U2(1), U2(3), U2(30)}),
           builder.Attribute("LineNumberTable", {U2(1), U2(1), U2(10)})}});
  Arena arena;
  const MethodInfo& method = builder.Parse(arena).methods[0];
  EXPECT_EQ(method.argument_slots, 5);
  EXPECT_EQ(method.result_type, BasicType::kFloat);
  EXPECT_EQ(method.code->LineAt(0), -1);
  EXPECT_EQ(method.code->LineAt(2), 10);
  EXPECT_EQ(method.code->LineAt(3), 30);
}

TEST(Parser, HonoursVmAnnotationsOnlyWhenTold) {
  ClassBuilder builder;
  const uint16_t other = builder.Utf8("LOther;");
  const Blob nested = {U2(other), U2(1), U2(other), '[',       U2(2),
                       'e',       U4(0), '@',       U2(other), U2(0)};
  const Blob stable = {U2(builder.Utf8("Ljdk/internal/vm/annotation/Stable;")),
                       U2(0)};
  builder.AddField(0, "f", "I",
                   {builder.Attribute("RuntimeVisibleAnnotations",
                                      {U2(2), nested, stable})});
  const std::vector<uint8_t> bytes = builder.Build();
  Arena arena;
  const auto is_stable = [&](const ParseOptions& options) {
    return Parse(bytes, arena, options)
        .class_file->fields[0]
        .vm_annotations.Has(VmAnnotation::kStable);
  };
  EXPECT_FALSE(is_stable({}));
  EXPECT_TRUE(is_stable({.trusted = true}));
  EXPECT_TRUE(is_stable({.vm_annotations = true}));
}

TEST(Parser, NamesTheCause) {
  ClassBuilder builder("p/Test");
  builder.AddField(0, "f", "V");
  std::vector<uint8_t> bytes = builder.Build();
  Arena arena;
  EXPECT_EQ(Parse(bytes, arena, {}).error.message,
            "Field \"f\" in class p/Test has illegal signature \"V\"");
  bytes[4] = bytes[5] = 0xff;
  bytes[7] = kNewestMajorVersion;
  EXPECT_EQ(Parse(bytes, arena, {}).error.kind,
            ParseError::Kind::kUnsupportedClassVersionError);
  EXPECT_EQ(Parse(bytes, arena, {.preview_enabled = true}).error.kind,
            ParseError::Kind::kClassFormatError);
}

TEST(Parser, RefusesEveryTruncation) {
  const ByteSpan whole =
      JdkImage().FindClass("java.base", "java/lang/Runtime$Version");
  ASSERT_FALSE(whole.empty());
  for (size_t size = 0; size < whole.size(); ++size) {
    Arena arena;
    const std::vector part(whole.begin(),
                           whole.begin() + static_cast<ptrdiff_t>(size));
    ASSERT_EQ(Parse(part, arena, {}).error.message, "Truncated class file")
        << size;
  }
}

TEST(Bytecodes, DecodesWideFormsAndSwitches) {
  const Blob blob = {kWide,  kIinc,         U2(300), U2(-5),  kTableswitch,
                     0,      U4(-6),        U4(7),   U4(8),   U4(0),
                     U4(22), kLookupswitch, 0,       0,       0,
                     U4(0),  U4(1),         U4(-9),  U4(-22), kDstore2};
  const std::vector<uint8_t>& code = blob.bytes();
  std::vector<uint32_t> targets;
  std::string names;
  for (const Instruction instruction : Instructions(code)) {
    EXPECT_EQ(CheckedLength(code, instruction.bci()), instruction.length());
    names += std::string(OpcodeName(instruction.opcode())) + ' ';
    instruction.ForEachTarget([&](uint32_t bci) { targets.push_back(bci); });
  }
  EXPECT_EQ(names, "iinc tableswitch lookupswitch dstore_2 ");
  EXPECT_EQ(targets, (std::vector<uint32_t>{0, 6, 28, 28, 6}));
  EXPECT_EQ(Instruction(code, 0).increment(), -5);
  EXPECT_EQ(Instruction(code, 6).AsSwitch().key(1), 8);
  EXPECT_EQ(Instruction(code, 28).AsSwitch().key(0), -9);
  EXPECT_EQ(CheckedLength(std::span(code).first(27), 6), 0U);
}

TEST(Descriptors, AreNamedAsInSource) {
  EXPECT_EQ(ExternalMethodName("a/B", "m", "([[ILa/C;)[Z"),
            "boolean[] a.B.m(int[][], a.C)");
  EXPECT_EQ(ParameterCount("(J[JD)V"), 3);
  EXPECT_EQ(ParameterSlotCount("(J[JD)V"), 5);
}

TEST(ModifiedUtf8, RoundTripsEveryUnit) {
  std::vector<uint16_t> units(0x10000);
  for (size_t i = 0; i < units.size(); ++i) {
    units[i] = static_cast<uint16_t>(i + 1);
  }
  const std::string text = ToModifiedUtf8(units);
  EXPECT_TRUE(IsModifiedUtf8(text));
  EXPECT_EQ(text.find('\0'), std::string::npos);
  std::vector<uint16_t> decoded(MeasureDecoded(text).length);
  DecodeToUtf16(text, decoded.data());
  EXPECT_TRUE(decoded == units);
}

TEST(ModifiedUtf8, DecodesBrokenTextBytewise) {
  EXPECT_FALSE(IsModifiedUtf8("a\xe2\x82"));
  EXPECT_EQ(MeasureDecoded("a\xe2\x82").length, 3U);
  EXPECT_TRUE(MeasureDecoded("\xc3\xa9").is_latin1);
  EXPECT_FALSE(MeasureDecoded("\xe2\x82\xac").is_latin1);
}

}  // namespace
}  // namespace tenon::classfile
