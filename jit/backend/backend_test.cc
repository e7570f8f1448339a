// Runs code for control flow, memory and frames.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "jit/code/code_cache.h"
#include "jit/code/frame_record.h"
#include "jit/testing/test_machine.h"
#include "jit/x64/target.h"

namespace tenon::jit {
namespace {

constexpr size_t kAbsent = std::string_view::npos;

size_t PlaceOf(std::string_view bytes, const InstalledCode& code) {
  return std::string_view(code.entry().As<const char>(), code.size().count())
      .find(bytes);
}

uint64_t BitsOf(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

// The parameter says whether the processor's extensions are used.
class Backend : public testing::TestWithParam<bool> {
 protected:
  std::vector<uint64_t> NextSlots(FrameRecord& record,
                                  const InstalledCode& code) {
    std::vector<uint64_t> slots;
    record.ForEachSource([&](Source source) {
      slots.push_back(machine_.ValueOf(code, source));
    });
    return slots;
  }

  TestMachine machine_{GetParam() ? x64::DetectCpuFeatures() : 0};
};

INSTANTIATE_TEST_SUITE_P(Extensions, Backend, testing::Bool());

TEST_P(Backend, JumpsThroughATable) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = int parameter #0
  switch v0 -> b1 b2 b3 cases 2 0 1 0
b1: <- b0
  goto -> b4
b2: <- b0
  return 20
b3: <- b0
  goto -> b4
b4: <- b1 b3
  v1 = int phi v0 30
  return v1)");
  for (uint64_t key = 0; const uint64_t expected : {30, 1, 20, 3}) {
    EXPECT_EQ(machine_.Run(code, {key++}), expected);
  }
}

TEST_P(Backend, RotatesPhisAndKeepsThemAcrossAPoll) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = int parameter #0
  goto -> b1
b1: *10 <- b0 b2
  v1 = int phi v0 v7
  v2 = int phi 1 v3
  v3 = int phi 2 v4
  v4 = int phi 3 v2
  v5 = double phi 10D v6
  v6 = double phi 20D v5
  if gt v1 0 -> b2 b3
b2: *9 <- b1
  v7 = int sub v1 1
  poll [ method#Cases.sum 2 execute v7 ]
  goto -> b1
b3: <- b1
  v8 = int convert v5
  v9 = int add v8 v2
  return v9)");
  for (const uintptr_t limit : {uintptr_t{0}, UINTPTR_MAX}) {
    machine_.thread.stack_limit = limit;
    for (uint64_t turns = 0; turns < 7; ++turns) {
      EXPECT_EQ(machine_.Run(code, {turns}),
                10 * (turns % 2 + 1) + turns % 3 + 1);
      EXPECT_EQ(machine_.calls.size(), limit == 0 ? 0 : turns);
    }
  }
}

// Division and shifts need registers of their own, and the call needs them all.
TEST_P(Backend, SpillsMoreValuesThanThereAreRegisters) {
  constexpr int kCount = 40;
  std::array<int64_t, kCount> longs;
  std::array<double, kCount> doubles;
  std::ostringstream loads;
  std::ostringstream sums;
  int64_t expected = 0;
  for (int i = 0; i < kCount; ++i) {
    longs[i] = int64_t{1000003} * (i + 1);
    doubles[i] = i + 2;
    loads << " va" << i << " = long load long v0 " << i << '\n'
          << " vb" << i << " = double load double v1 " << i << '\n';
    if (i == kCount / 2) {
      sums << " call_runtime #Poll [ method#Cases.sum 0 execute ]\n";
    }
    sums << " vc" << i << " = long convert vb" << i << '\n'
         << " vd" << i << " = long div va" << i << " vc" << i << '\n'
         << " ve" << i << " = long shl vd" << i << " v2\n"
         << " vs" << i + 1 << " = long sub ve" << i << " vs" << i << '\n';
    expected = (longs[i] / (i + 2) << 3) - expected;
  }
  const InstalledCode& code = machine_.Compile(
      "b0:\n v0 = long parameter #0\n v1 = long parameter #1\n"
      " v2 = int parameter #2\n vs0 = long parameter #3\n" +
      loads.str() + sums.str() + " return vs" + std::to_string(kCount));
  EXPECT_EQ(machine_.Run(code, {BitsOf(&longs), BitsOf(&doubles), 3, 0}),
            expected);
}

TEST_P(Backend, StoresAndLoadsEachSizeOfElement) {
  struct Row {
    const char* cell;
    uint64_t memory;
    uint64_t loaded;
  };
  for (const auto& [cell, memory, loaded] :
       {Row{"byte", 0x8100, 0xffffff81}, Row{"char", 0x82810000, 0x8281},
        Row{"short", 0x82810000, 0xffff8281},
        Row{"int", 0x8483828100000000, 0x84838281}}) {
    std::ostringstream text;
    text << "b0:\n v0 = ref parameter #0\n v1 = int parameter #1\n"
         << " v2 = int parameter #2\n store " << cell << " v0 v1 v2 #16\n"
         << " v3 = int load " << cell << " v0 1 #16\n return v3";
    machine_.WordOf(5, 2) = 0;
    EXPECT_EQ(machine_.Run(machine_.Compile(text.str()), {5, 1, 0x84838281}),
              loaded);
    EXPECT_EQ(machine_.WordOf(5, 2), memory) << cell;
  }
}

TEST_P(Backend, SetsOnlyWhatHoldsTheExpectedValue) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = long parameter #0
  v1 = int cas long volatile v0 0 5L 6L
  return v1)");
  int64_t cell = 5;
  EXPECT_EQ(machine_.Run(code, {BitsOf(&cell)}), 1);
  EXPECT_EQ(cell, 6);
  cell = 7;
  EXPECT_EQ(machine_.Run(code, {BitsOf(&cell)}), 0);
  EXPECT_EQ(cell, 7);
}

TEST_P(Backend, FoldsALoadIntoAComparisonIfNothingElseNeedsIt) {
  constexpr std::string_view kCompareInMemory =
      "\x83\x7f\x04\x07";  // [rdi+4], 7
  const std::string start =
      "b0:\n v0 = long parameter #0\n v1 = int load int v0 0 #4\n";
  const std::string test = " v2 = int select lt v1 7 1 0\n";
  const InstalledCode& folded = machine_.Compile(start + test + " return v2");
  const InstalledCode& reused =
      machine_.Compile(start + test + " v3 = int add v1 v2\n return v3");
  const InstalledCode& overwritten = machine_.Compile(
      start + " store int v0 0 100 #4\n" + test + " return v2");
  EXPECT_NE(PlaceOf(kCompareInMemory, folded), kAbsent);
  EXPECT_EQ(PlaceOf(kCompareInMemory, reused), kAbsent);
  for (const int32_t value : {-1, 6, 7}) {
    std::array<int32_t, 2> cells = {0, value};
    const int bit = value < 7 ? 1 : 0;
    EXPECT_EQ(machine_.Run(folded, {BitsOf(&cells)}), bit);
    EXPECT_EQ(machine_.Run(reused, {BitsOf(&cells)}), value + bit);
    EXPECT_EQ(machine_.Run(overwritten, {BitsOf(&cells)}), bit);
  }
}

// The constants spell "SIDE" and "LAST".
TEST_P(Backend, WritesBlocksThatAreAsideLast) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = int parameter #0
  if eq v0 0 -> b1 b2
b1: aside <- b0
  v1 = int xor v0 1162103123
  goto -> b3
b2: <- b0
  goto -> b3
b3: <- b1 b2
  v2 = int phi v1 v0
  v3 = int xor v2 1414742348
  return v3)");
  EXPECT_NE(PlaceOf("SIDE", code), kAbsent);
  EXPECT_LT(PlaceOf("LAST", code), PlaceOf("SIDE", code));
  EXPECT_EQ(machine_.Run(code, {0}), 1162103123 ^ 1414742348);
  EXPECT_EQ(machine_.Run(code, {1}), 1 ^ 1414742348);
}

TEST_P(Backend, RecordsHowToRebuildTheFramesAtAGuard) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = int parameter #0
  v1 = long parameter #1
  call_runtime #Poll [ method#Cases.half 0 execute ]
  v2 = double convert v0
  v3 = int neg v0
  guard lt v0 10 #check [ method#Cases.divide 2 execute v3 _ | v2 _ 5 ] [ method#Cases.half 9 after_call locks 1 handler v1 _ -2L _ ]
  return v0)");
  EXPECT_EQ(machine_.Run(code, {9, 0}), 9);
  EXPECT_EQ(machine_.trap, nullptr);
  machine_.Run(code, {10, 0x1122334455667788});
  ASSERT_NE(machine_.trap, nullptr);

  FrameRecord record(code.method(), *machine_.trap);
  const FrameRecord::Summary summary = record.ReadSummary();
  EXPECT_EQ(summary.trap, Trap::kCheck);
  ASSERT_EQ(summary.scope_count, 2);
  const Scope inner = record.ReadScope();
  EXPECT_EQ(machine_.runtime.NameOf(inner.method), "Cases.divide");
  EXPECT_EQ(inner.bci, 2);
  EXPECT_FALSE(inner.has_handler);
  const Scope outer = record.ReadScope();
  EXPECT_EQ(machine_.runtime.NameOf(outer.method), "Cases.half");
  EXPECT_EQ(outer.resume, Resume::kAfterCall);
  EXPECT_EQ(outer.real_locks(), 1);
  EXPECT_TRUE(outer.has_handler);
  EXPECT_EQ(NextSlots(record, code),
            (std::vector<uint64_t>{0xfffffff6, 0, std::bit_cast<uint64_t>(10.0),
                                   0, 5}));
  EXPECT_EQ(NextSlots(record, code),
            (std::vector<uint64_t>{0x1122334455667788, 0, UINT64_MAX - 1, 0}));
}

// Of three references, one is dead by the call and one is in no state.
TEST_P(Backend, MapsTheLiveReferencesAtACall) {
  const InstalledCode& code = machine_.Compile(R"(
b0:
  v0 = ref parameter #0
  v1 = ref parameter #1
  v2 = ref parameter #2
  v3 = int parameter #3
  call_runtime v0 #Throw [ method#Cases.half 0 execute v1 v3 ]
  return v2)");
  ASSERT_EQ(code.method().safepoints.size(), 1);
  int references = 0;
  FrameRecord(code.method(), code.method().safepoints[0])
      .ForEachReferenceWord([&](uint32_t) { ++references; });
  EXPECT_EQ(references, 2);
  EXPECT_EQ(machine_.Run(code, {11, 12, 13, 14}), 13);
  EXPECT_EQ(machine_.calls.at(0).first, 11);
}

}  // namespace
}  // namespace tenon::jit
