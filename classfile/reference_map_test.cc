#include "classfile/reference_map.h"

#include <cstdint>
#include <vector>

#include "classfile/liveness.h"
#include "classfile/testing/class_builder.h"
#include "gtest/gtest.h"

namespace tenon::classfile {
namespace {

using enum Opcode;
using Slots = std::vector<uint32_t>;

class ReferenceMapTest : public testing::Test {
 protected:
  void Analyse(const MethodSpec& method) {
    builder_.AddMethod(method);
    file_ = &builder_.Parse(arena_);
    map_ = ReferenceMap::Build(file_->constant_pool, file_->methods[0], arena_);
  }

  Slots At(uint32_t bci, const Slots& frame = {}) const {
    Slots found;
    map_->ForEachReference(
        bci, [&](uint32_t slot) { return frame.at(slot); },
        [&](uint32_t slot) { found.push_back(slot); });
    return found;
  }

  ClassBuilder builder_;
  Arena arena_;
  const ClassFile* file_ = nullptr;
  const ReferenceMap* map_ = nullptr;
};

TEST_F(ReferenceMapTest, FollowsValuesThroughTheStack) {
  Analyse({.descriptor = "(J[I)V",
           .flags = 0,
           .max_locals = 4,
           .code = {kLload1, kAload3, kDupX2, kAload0, kReturn, kNop}});
  EXPECT_EQ(At(0), (Slots{0, 3}));
  EXPECT_EQ(At(2), (Slots{0, 6}));
  EXPECT_EQ(At(4), (Slots{4, 7, 8}));
  EXPECT_FALSE(map_->IsReachable(5));
}

TEST_F(ReferenceMapTest, KeepsLocalsThatOnlyAHandlerOrALoopReads) {
  Analyse({.descriptor = "([I[I[I)V",
           .max_locals = 3,
           .code = {kAload0, kPop, kNop, kGoto, U2(-3), kAload1, kAthrow},
           .handlers = {{2, 3, 6, 0}}});
  EXPECT_EQ(At(3), (Slots{0, 1}));
  EXPECT_EQ(At(6), (Slots{1, 3}));
  const Liveness liveness(*file_->methods[0].code);
  EXPECT_TRUE(liveness.IsLive(0, 1));
  EXPECT_FALSE(liveness.IsLive(0, 2));
}

TEST_F(ReferenceMapTest, SpansWords) {
  Analyse({.max_locals = 127,
           .code = {kAconstNull, kAstore, 70, kAconstNull, kAconstNull, kAload,
                    70, kAthrow}});
  EXPECT_EQ(At(5), (Slots{70, 127, 128}));
}

TEST_F(ReferenceMapTest, TellsCallersOfASubroutineApart) {
  Analyse({.max_locals = 3,
           .code = {kAconstNull, kAstore0, kJsr,     U2(12),  // Returns to 5.
                    kAload0,     kPop,     kIconst0, kIstore0,
                    kJsr,        U2(5),  // Returns to 12.
                    kIload0,     kIreturn, kAstore1, kJsr,
                    U2(5),       kRet,     1,  // From 14; returns to 18.
                    kAstore2,    kNop,     kRet,     2}});
  EXPECT_EQ(At(14, {0, 0, 0, 5}), Slots{0});
  EXPECT_EQ(At(21, {0, 5, 18}), Slots{0});
  EXPECT_EQ(At(21, {0, 12, 18}), Slots{});
  EXPECT_EQ(At(5), Slots{0});
}

}  // namespace
}  // namespace tenon::classfile
