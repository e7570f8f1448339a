#include "jit/code/code_cache.h"

#include <cstdint>
#include <memory>
#include <vector>

#include "base/units.h"
#include "gtest/gtest.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "jit/ir/graph.h"

namespace tenon::jit {
namespace {

// A function that returns word 0 of its data table.
InstalledCode* InstallConstant(CodeCache& cache, uint64_t value,
                               Bytes size = Bytes(8)) {
  CompiledMethod method;
  // mov rax, [rip - 15]; ret
  method.instructions = {0x48, 0x8b, 0x05, 0xf1, 0xff, 0xff, 0xff, 0xc3};
  method.instructions.resize(size.count());
  method.safepoints = {{.return_offset = 7}, {.return_offset = 8}};
  method.data = {{Datum::Kind::kBits, value}};
  return cache.Install(std::make_unique<InstalledCode>(method),
                       [](const Datum& datum) { return datum.value; });
}

uint64_t Call(const InstalledCode* code) {
  return code->entry().As<uint64_t()>()();
}

TEST(CodeCache, RunsCodeThatSeesChangesToItsData) {
  const auto cache = CodeCache::Create(kPageSize);
  const InstalledCode* code = InstallConstant(*cache, 41);
  EXPECT_EQ(Call(code), 41);
  ++code->datum(0);
  EXPECT_EQ(Call(code), 42);
}

TEST(CodeCache, KeepsWorkingWhenFull) {
  const auto cache = CodeCache::Create(kPageSize);
  std::vector<InstalledCode*> codes;
  while (InstalledCode* code = InstallConstant(*cache, codes.size())) {
    codes.push_back(code);
  }
  ASSERT_EQ(codes.size(), kPageSize.count() / (2 * kCacheLineSize));
  for (uint64_t i = 0; InstalledCode* code : codes) {
    EXPECT_EQ(Call(code), i++);
    for (const uint32_t offset : {7, 8, 7}) {
      const CodeCache::Place place = cache->Find(code->entry() + Bytes(offset));
      EXPECT_EQ(&place.code, code);
      EXPECT_EQ(place.safepoint.return_offset, offset);
    }
  }
}

TEST(CodeCache, JoinsTheRoomOfRemovedCodeAndUsesItAgain) {
  const auto cache = CodeCache::Create(kPageSize);
  std::vector<InstalledCode*> codes;
  while (InstalledCode* code = InstallConstant(*cache, codes.size())) {
    codes.push_back(code);
  }
  const Address place = codes[4]->entry();
  const Bytes large(5 * kCacheLineSize);
  cache->Remove(codes[4]);
  cache->Remove(codes[6]);
  EXPECT_EQ(InstallConstant(*cache, 99, large), nullptr);
  cache->Remove(codes[5]);
  const InstalledCode* code = InstallConstant(*cache, 99, large);
  ASSERT_NE(code, nullptr);
  EXPECT_EQ(code->entry(), place);
  EXPECT_EQ(Call(code), 99);
  EXPECT_EQ(Call(codes[7]), 7);
  EXPECT_EQ(&cache->Find(place + Bytes(8)).code, code);
  EXPECT_EQ(cache->used(), cache->capacity());
}

TEST(CodeCacheDeathTest, CodeCannotBeWrittenWhereItRuns) {
  const auto cache = CodeCache::Create(kPageSize);
  EXPECT_DEATH(*InstallConstant(*cache, 0)->entry().As<volatile char>() = 0,
               "");
}

TEST(FrameRecord, ReadsBackWhatWasWrittenAndSharesRepeats) {
  Node value;
  Node* values[] = {nullptr, &value};
  FrameState outer = {.method = MethodHandle{1},
                      .bci = 40000,
                      .lock_count = 2,
                      .resume = Resume::kAfterCall,
                      .has_handler = true};
  const FrameState inner = {
      .caller = &outer, .method = MethodHandle{2}, .values = values};
  CompiledMethod method;
  const auto write = [&](uint32_t previous, uint32_t word) {
    return WriteFrameRecord(
        method, previous, {&word, 1}, Trap::kCheck, &inner,
        [](const Node*) { return Source{Source::Kind::kDatum, 300}; });
  };
  const uint32_t place = write(write(0, 1), 200);
  EXPECT_NE(place, 0);
  EXPECT_EQ(write(place, 200), place);

  std::vector<uint32_t> numbers;
  FrameRecord(method, {.record = place})
      .ForEachReferenceWord([&](uint32_t word) { numbers.push_back(word); });
  FrameRecord record(method, {.record = place});
  EXPECT_EQ(record.ReadSummary().scope_count, 2);
  EXPECT_EQ(record.ReadScope().method, inner.method);
  const Scope scope = record.ReadScope();
  EXPECT_TRUE(scope.has_handler && scope.resume == Resume::kAfterCall);
  numbers.insert(numbers.end(), {scope.bci, scope.lock_count});
  record.ForEachSource([&](Source source) { numbers.push_back(source.index); });
  EXPECT_EQ(numbers, (std::vector<uint32_t>{200, 40000, 2, 0, 300}));
}

}  // namespace
}  // namespace tenon::jit
