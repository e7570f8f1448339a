// The forms in which code goes into an archive. No VM is started.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "jit/code/compiled_method.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/reuse/store.h"
#include "vm/compilation/reuse/words.h"
#include "vm/core/universe.h"
#include "vm/memory/ref.h"

namespace tenon::vm::compiler {
namespace {

using jit::Assumption;
using jit::Datum;
using jit::MethodHandle;

TEST(Words, AlignEachValueAndPadItWithZeros) {
  WordWriter writer;
  writer.Put(uint8_t{7});
  writer.PutArray(std::string_view("abc"));
  writer.PutArray(std::vector<uint32_t>{});
  const std::string bytes = writer.Take();
  EXPECT_EQ(bytes,
            std::string("\7\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0abc\0\0\0\0\0", 24) +
                std::string(8, '\0'));
  WordReader reader(bytes);
  EXPECT_EQ(reader.Get<uint8_t>(), 7);
  EXPECT_EQ(reader.GetText(), "abc");
  EXPECT_FALSE(reader.empty());
  EXPECT_TRUE(reader.GetArray<uint32_t>().empty());
  EXPECT_TRUE(reader.empty());
}

jit::CompiledMethod SomeCode() {
  using enum Datum::Kind;
  using enum Assumption::Kind;
  return {.instructions = {0x90, 0x90, 0xc3},
          .data = {{kBits, 1},
                   {kEntry, 2},
                   {kObject, 3},
                   {kClass, 4},
                   {kClassIndex, 5},
                   {kHeader, 6},
                   {kMethod, 7},
                   {kSelector, 8}},
          .safepoints = {{1, 2, 3}},
          .records = {4, 5},
          .origins = {6, 7, 8},
          .methods = {MethodHandle{9}},
          .assumptions = {{kInlined, 0, 1},
                          {kNotOverridden, 0, 2},
                          {kInitialized, 0, 3},
                          {kCallSiteTarget, 12, 4, 5},
                          {kCpuFeatures, 0, 0, 31}}};
}

TEST(Piece, GivesBackWhatWasEncoded) {
  const jit::CompiledMethod code = SomeCode();
  const std::vector<Step> steps = {{.question = Question::kFieldAt,
                                    .number = 4,
                                    .terms = {1, 2},
                                    .digest = 99}};
  const std::string encoded = Piece::Encode(
      {.cpu_features = 31, .lock_count = 2}, steps, {"one\0two\0", 8}, code);
  const Piece piece(encoded);
  EXPECT_EQ(piece.header().cpu_features, 31);
  EXPECT_EQ(piece.header().lock_count, 2);
  EXPECT_EQ(std::vector(piece.steps().begin(), piece.steps().end()), steps);
  EXPECT_EQ(piece.TextAt(0), "one");
  EXPECT_EQ(piece.TextAt(4), "two");
  const jit::CompiledMethod copy = piece.Code();
  EXPECT_EQ(copy.instructions, code.instructions);
  EXPECT_EQ(copy.data, code.data);
  EXPECT_EQ(copy.safepoints.at(0).landing_offset, 3);
  EXPECT_EQ(copy.records, code.records);
  EXPECT_EQ(copy.origins, code.origins);
  EXPECT_EQ(copy.methods, code.methods);
  EXPECT_EQ(copy.assumptions, code.assumptions);
}

TEST(MapHandles, MapsOnlyHandlesAndKeepsWhatCanFail) {
  jit::CompiledMethod code = SomeCode();
  MapHandles(code, [](uintptr_t handle) { return handle * 10; });
  for (size_t i = 0; const uint64_t value : {1, 2, 30, 40, 50, 60, 70, 80}) {
    EXPECT_EQ(code.data.at(i++).value, value);
  }
  EXPECT_EQ(code.methods, std::vector{MethodHandle{90}});
  EXPECT_EQ(code.assumptions,
            (std::vector<Assumption>{
                {Assumption::Kind::kNotOverridden, 0, 20},
                {Assumption::Kind::kCallSiteTarget, 12, 40, 50}}));
}

class Packing : public testing::Test {
 protected:
  Packing() {
    universe = &no_classes_;
    class_table = &no_class_;
  }
  ~Packing() override { universe = nullptr; }

  // Its piece names a class with the fingerprint `number`.
  void AddCode(uint64_t key, Label::Kind kind, uint64_t number,
               bool is_at_loop = false) {
    const Step step = {.question = Question::kSomeClass, .digest = number};
    labels_.push_back({MethodKey{key}, kind, is_at_loop});
    bodies_.push_back(Piece::Encode({}, {&step, 1}, "", {}));
  }

  Packed Pack() {
    std::vector<Item> items(labels_.size());
    for (size_t i = 0; i < items.size(); ++i) {
      items[i] = {labels_[i], bodies_[i]};
    }
    encoded_ = Packed::Encode(items);
    return Packed::Decode(encoded_);
  }

  static std::vector<uint64_t> NumbersOf(const Packed& packed, uint64_t key) {
    std::vector<uint64_t> numbers;
    for (const Label& label : packed.ItemsOf(MethodKey{key})) {
      numbers.push_back(Piece(packed.BodyOf(label)).steps()[0].digest);
    }
    return numbers;
  }

 private:
  Universe no_classes_{nullptr};
  Class* no_class_ = nullptr;
  std::vector<Label> labels_;
  std::vector<std::string> bodies_;
  std::string encoded_;
};

TEST_F(Packing, OrdersAMethodsPiecesByKindAndThenByAge) {
  AddCode(2, Label::Kind::kThorough, 13);
  AddCode(1, Label::Kind::kQuick, 14, /*is_at_loop=*/true);
  AddCode(2, Label::Kind::kQuick, 12);
  AddCode(2, Label::Kind::kThorough, 11);
  const Packed packed = Pack();
  EXPECT_EQ(NumbersOf(packed, 2), (std::vector<uint64_t>{12, 13, 11}));
  EXPECT_TRUE(NumbersOf(packed, 3).empty());
  EXPECT_TRUE(packed.HasCodeForCalls(MethodKey{2}));
  EXPECT_FALSE(packed.HasCodeForCalls(MethodKey{1}));
  ASSERT_EQ(packed.classes.size(), 4);
  EXPECT_EQ(packed.classes.front().fingerprint, 11);
}

TEST_F(Packing, KeepsTheSixNewestPiecesForOneEntry) {
  AddCode(1, Label::Kind::kQuick, 20, /*is_at_loop=*/true);
  for (uint64_t i = 1; i <= 8; ++i) AddCode(1, Label::Kind::kQuick, i);
  const Packed packed = Pack();
  EXPECT_EQ(NumbersOf(packed, 1),
            (std::vector<uint64_t>{20, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(packed.classes.size(), 7);
}

}  // namespace
}  // namespace tenon::vm::compiler
