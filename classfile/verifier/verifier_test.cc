// The verifier by itself. tests/linking/VerifyErrors.java compares its verdicts
// with HotSpot's.
#include "classfile/verifier/verifier.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/parser.h"
#include "classfile/reference_map.h"
#include "classfile/testing/class_builder.h"
#include "classfile/testing/jdk.h"
#include "classfile/testing/world.h"
#include "gtest/gtest.h"

namespace tenon::classfile {
namespace {

using enum Opcode;

// Whatever aload reads, and nothing that another load reads, is a reference.
void CheckReferenceMaps(const ClassFile& file) {
  Arena arena;
  for (const MethodInfo& method : file.methods) {
    if (method.code == nullptr) continue;
    const ReferenceMap& map =
        *ReferenceMap::Build(file.constant_pool, method, arena);
    for (const Instruction instruction : Instructions(method.code->bytecode)) {
      const std::optional access = instruction.local_access();
      if (!access || access->kind != LocalAccess::Kind::kLoad ||
          !map.IsReachable(instruction.bci())) {
        continue;
      }
      bool is_reported = false;
      bool is_in_subroutine = false;
      map.ForEachReference(
          instruction.bci(),
          [&](uint32_t) {
            is_in_subroutine = true;
            return 0;
          },
          [&](uint32_t slot) { is_reported |= slot == access->index; });
      if (is_in_subroutine) continue;
      ASSERT_EQ(is_reported, access->type == BasicType::kReference)
          << file.name << '.' << method.name << " @" << instruction.bci();
    }
  }
}

TEST(Verifier, AcceptsTheJdkByBothTechniques) {
  World world;
  int count = 0;
  JdkImage().ForEachClass([&](std::string_view module, ByteSpan bytes) {
    Arena arena;
    const ParseResult parsed = Parse(bytes, arena, {.preview_enabled = true});
    ASSERT_NE(parsed.class_file, nullptr) << parsed.error.message;
    ClassFile& file = *parsed.class_file;
    EXPECT_EQ(world.Verdict(file), "ok");
    ++count;
    if (module != "java.base") return;
    CheckReferenceMaps(file);
    file.major_version = kJava5;
    const std::string verdict = world.Verdict(file);
    // A static method of an interface could not be called then.
    EXPECT_TRUE(verdict == "ok" ||
                verdict.starts_with("Illegal type at constant"))
        << verdict;
  });
  EXPECT_GT(count, 20000);
}

TEST(Verifier, LetsNoMutantHarmTheAnalyses) {
  World world;
  const ByteSpan original = JdkImage().FindClass(
      "java.base", "java/util/concurrent/locks/LockSupport");
  Arena arena;
  const ClassFile& whole = *Parse(original, arena, {}).class_file;
  const size_t first_code =
      whole.methods[0].code->bytecode.data() - original.data();
  int accepted = 0;
  int refused = 0;
  for (const uint8_t version : {kJava5, kNewestMajorVersion}) {
    for (size_t at = first_code; at < original.size(); ++at) {
      for (const int change : {1, -1, 0x21, 0x80}) {
        std::vector mutant(original.begin(), original.end());
        mutant[7] = version;
        mutant[at] += change;
        Arena scratch;
        const ClassFile* file = Parse(mutant, scratch, {}).class_file;
        if (file == nullptr) continue;
        const bool is_accepted = !world.Verify(*file).failure;
        ++(is_accepted ? accepted : refused);
        if (is_accepted) CheckReferenceMaps(*file);
      }
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_GT(refused, 1000);
}

TEST(Verifier, SaysWhereAndWhy) {
  ClassBuilder builder("p/Test", kNewestMajorVersion);
  builder.AddMethod(
      {.descriptor = "(J[[I)V", .code = {kIconst0, kAload2, kAthrow}});
  Arena arena;
  EXPECT_EQ(World().Verdict(builder.Parse(arena)), R"(Bad type on operand stack
Exception Details:
  Location:
    p/Test.m(J[[I)V @2: athrow
  Reason:
    Type '[[I' is not assignable to 'java/lang/Throwable'
  Current Frame:
    locals: { long, second half, '[[I' }
    remaining stack: { integer }
)");
}

TEST(Verifier, RefusesBrokenCodeEvenIfUnreachable) {
  const auto verdict = [](const Blob& code, int max_stack = 1) {
    ClassBuilder builder;
    builder.AddMethod({.max_stack = max_stack, .max_locals = 1, .code = code});
    Arena arena;
    const std::string message = World().Verdict(builder.Parse(arena));
    return message.substr(0, message.find('\n'));
  };
  EXPECT_EQ(verdict({kReturn, 0xca}), "Bad instruction");
  EXPECT_EQ(verdict({kReturn, kSipush, 0}), "Bad instruction");
  EXPECT_EQ(verdict({kReturn, kWide, kNop, 0, 0}), "Bad instruction");
  EXPECT_EQ(verdict({kReturn, kGoto, U2(1)}),
            "Illegal target of jump or branch");
  EXPECT_EQ(verdict({kReturn, kLload0}), "Illegal local variable number");
  EXPECT_EQ(verdict({kReturn, kLdc, 1}), "Illegal type at constant pool entry");
  EXPECT_EQ(verdict({kReturn, kNewarray, 3}), "Illegal primitive array type");
  EXPECT_EQ(verdict({kLconst0, kReturn}), "Operand stack overflow");
  EXPECT_EQ(verdict({kPop, kReturn}), "Operand stack underflow");
  EXPECT_EQ(verdict({kIconst0, kGoto, U2(-1)}, 9), "Inconsistent stack height");
}

TEST(Verifier, GivesUpOnExponentiallyManyFrames) {
  constexpr int kDepth = 40;
  Blob code = {kJsr, U2(4), kReturn};
  for (int i = 0; i < kDepth; ++i) {
    code.Append({kAstore, i, kJsr, U2(8), kJsr, U2(5), kRet, i});
  }
  code.Append({kAstore, kDepth, kRet, kDepth});
  ClassBuilder builder;
  builder.AddMethod({.max_locals = kDepth + 1, .code = code});
  Arena arena;
  EXPECT_TRUE(World()
                  .Verdict(builder.Parse(arena))
                  .starts_with("Subroutines are nested too deeply"));
}

TEST(Verifier, ReplaysARecordUnlessTheHierarchyChanged) {
  Arena arena;
  ClassBuilder builder;
  for (const char* name : {"a", "b"}) {
    builder.AddMethod({.name = name,
                       .descriptor = "(LSub;)LBase;",
                       .code = {kAload0, kAreturn}});
    builder.AddMethod({.name = name,
                       .descriptor = "(LAbsent;)Ljava/lang/Runnable;",
                       .code = {kAload0, kAreturn}});
  }
  const ClassFile& file = builder.Parse(arena);
  World world;
  world.Define(ClassBuilder("Base").Parse(arena));
  EXPECT_EQ(world.Verdict(file), "Sub");

  world.Define(ClassBuilder("Sub", kJava5, "Base").Parse(arena));
  const VerificationRecord* record =
      world.Verify(file, {.record_in = &arena}).record;
  ASSERT_NE(record, nullptr);
  EXPECT_EQ(world.Verify(file, {.earlier = record}).record, record);
  EXPECT_EQ(world.loads(), "Base Sub java/lang/Runnable ");

  world.Define(ClassBuilder("Sub").Parse(arena));
  EXPECT_TRUE(
      world.Verdict(file, {.earlier = record}).starts_with("Bad return type"));
}

}  // namespace
}  // namespace tenon::classfile
