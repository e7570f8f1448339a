// Checks the card barrier's two forms: the C++ one, and the code that it emits.

#include <array>
#include <numeric>
#include <vector>

#include "barriers/card_barriers.h"
#include "barriers/emitter.h"
#include "barriers/x64_assembler.h"
#include "gtest/gtest.h"
#include "heap/mutator_allocator.h"

namespace tenon::barriers {

namespace {

using heap::Offset;
using Slot = heap::ScaledSlot;
using Cards = std::vector<size_t>;
using Xbyak::util::eax, Xbyak::util::r8, Xbyak::util::r9, Xbyak::util::rax,
    Xbyak::util::rcx, Xbyak::util::rdi, Xbyak::util::rdx, Xbyak::util::rsi;

class BarriersTest : public testing::Test {
 protected:
  static constexpr size_t kSlotsPerCard = heap::kCardSize / sizeof(Slot);

  BarriersTest() {
    heap::MutatorAllocator(*heap_).Attach(mutator_);
    barriers_.Attach(mutator_);
  }

  // Makes slot i refer to a covered object, which TakeKept calls i.
  void BeginMarking() {
    heap_->snapshot().LimitAt(region_.begin) = region_.end;
    heap_->snapshot().set_state(heap::Snapshot::State::kMarking);
    heap_->snapshot().Inform(mutator_);
    for (size_t i = 0; i < 16; ++i) {
      slots_[i].Store(heap_->base(),
                      region_.begin + Bytes(heap::kWordSize) * i);
    }
  }
  std::vector<size_t> TakeKept() {
    std::vector<size_t> kept;
    for (const Offset object : heap_->snapshot().TakeKept()) {
      kept.push_back((object - region_.begin).count() / heap::kWordSize);
    }
    return kept;
  }

  Cards TakeDirtyCards() {
    Cards dirty;
    for (size_t i = 0; i < region_.size() / Bytes(heap::kCardSize); ++i) {
      if (heap_->cards().IsDirty(region_.begin + Bytes(heap::kCardSize) * i)) {
        dirty.push_back(i);
      }
    }
    heap_->cards().Clean(region_);
    return dirty;
  }

  // Runs what was emitted, with the reference to the region in rdx.
  uint64_t Run(uint64_t in_rcx, uint64_t in_r8 = 0) {
    code_.ret();
    cold_.Emit(code_);
    EXPECT_EQ(Xbyak::GetError(), 0);
    code_.setProtectModeRE();
    using Function =
        uint64_t (*)(heap::MutatorState*, void*, uint64_t, uint64_t, uint64_t);
    const uint64_t result = code_.getCode<Function>()(
        &mutator_, heap_->base().As(),
        region_.begin.value() >> heap::kWordShift, in_rcx, in_r8);
    code_.setProtectModeRW();
    code_.reset();
    return result;
  }

  static Register R(const Xbyak::Reg& reg) { return X64Assembler::From(reg); }
  static Memory Field(size_t slot) {
    return X64Assembler::From(rsi + rdx * 8 + slot * sizeof(Slot));
  }

  const std::unique_ptr<heap::Heap> heap_ =
      heap::Heap::Create({.capacity = MiB(2)});
  const heap::Extent region_ =
      heap_->Claim(heap::RegionKind::kOld, KiB(4)).extent;
  Slot* const slots_ = heap_->At(region_.begin).FieldAt<Slot>(0);
  const CardBarriers<Slot> barriers_{*heap_};
  heap::MutatorState mutator_;

  Xbyak::CodeGenerator code_{4096, Xbyak::DontSetProtectRWE};
  ColdCalls cold_;
  X64Assembler assembler_{code_, R(rdi), R(rsi)};
  const Emitter& emitter_ = LinkedEmitter();
  const std::array<Register, 1> temporaries_ = {R(r9)};
};

TEST_F(BarriersTest, EachWriteMarksTheCardOfItsSlot) {
  barriers_.Store(kHeapAccess, &slots_[kSlotsPerCard - 1], {1});
  EXPECT_EQ(
      barriers_.Exchange(kHeapAccess, &slots_[kSlotsPerCard * 2], {2}).bits,
      0U);
  EXPECT_EQ(
      barriers_
          .CompareAndSwap(kHeapAccess, &slots_[kSlotsPerCard * 2], {9}, {3})
          .bits,
      2U);
  EXPECT_EQ(
      barriers_
          .CompareAndSwap(kHeapAccess, &slots_[kSlotsPerCard * 3], {0}, {4})
          .bits,
      0U);
  EXPECT_EQ(barriers_.Load(kHeapAccess, &slots_[kSlotsPerCard * 3]).bits, 4U);
  barriers_.Copy(&slots_[kSlotsPerCard * 6 - 1], slots_, 2);
  barriers_.Copy(&slots_[kSlotsPerCard + 1], slots_, 0);
  Slot root;
  barriers_.Store(kRootAccess, &root, {5});
  EXPECT_EQ(TakeDirtyCards(), (Cards{0, 2, 3, 5, 6}));
}

TEST_F(BarriersTest, CopyHandlesEveryOverlap) {
  constexpr size_t kFrom = 8;
  for (size_t to = 0; to < 2 * kFrom; ++to) {
    for (size_t count = 0; count < 14; ++count) {
      std::array<uint32_t, 32> expected;
      std::iota(expected.begin(), expected.end(), 0);
      std::memcpy(slots_, expected.data(), sizeof expected);
      std::memmove(&expected[to], &expected[kFrom], count * sizeof(Slot));
      barriers_.Copy(slots_ + to, slots_ + kFrom, count);
      ASSERT_EQ(std::memcmp(slots_, expected.data(), sizeof expected), 0)
          << to << " " << count;
    }
  }
}

TEST_F(BarriersTest, EmittedStoresMarkInEachFormOfAddress) {
  emitter_.Store(assembler_, kHeapAccess, Field(kSlotsPerCard - 1), R(rcx),
                 temporaries_);
  emitter_.Store(assembler_, kHeapAccess, Field(kSlotsPerCard * 2), R(rcx),
                 temporaries_);
  code_.lea(rax, code_.ptr[rsi + rdx * 8]);
  emitter_.Store(assembler_, kHeapAccess, X64Assembler::From(rax + r8 * 4 + 12),
                 R(rcx), temporaries_);
  emitter_.Load(assembler_, kHeapAccess, R(rax), Field(kSlotsPerCard * 4), {});
  EXPECT_EQ(Run(7, kSlotsPerCard * 4 - 3), 7U);
  EXPECT_EQ(TakeDirtyCards(), (Cards{0, 2, 4}));
}

TEST_F(BarriersTest, RootsNullAndNewObjectsNeedNoMark) {
  EXPECT_EQ(emitter_.TemporariesFor(Operation::kStore, kHeapAccess), 1);
  EXPECT_EQ(emitter_.TemporariesFor(Operation::kStore, kRootAccess), 0);
  emitter_.Store(assembler_, kRootAccess, Field(0), R(rcx), {});
  emitter_.Store(assembler_, kInitializingAccess, Field(1), R(rcx), {});
  emitter_.StoreNull(assembler_, kHeapAccess, Field(0), {});
  Run(7);
  EXPECT_EQ(slots_[0].bits, 0U);
  EXPECT_EQ(slots_[1].bits, 7U);
  EXPECT_EQ(TakeDirtyCards(), Cards{});
}

TEST_F(BarriersTest, EmittedAtomicsReportTheOldValue) {
  const auto swap = [&](uint32_t expected, uint32_t desired) {
    code_.mov(eax, expected);
    emitter_.CompareAndSwap(assembler_, kHeapAccess, Field(0), R(rcx),
                            temporaries_);
    code_.sete(code_.ah);
    return Run(desired);
  };
  EXPECT_EQ(swap(0, 5), 0x100U);
  EXPECT_EQ(swap(1, 6), 0x005U);
  EXPECT_EQ(TakeDirtyCards(), Cards{0});

  emitter_.Exchange(assembler_, kHeapAccess, Field(0), R(rcx), temporaries_);
  assembler_.Move(R(rax), R(rcx));
  EXPECT_EQ(Run(9), 5U);
  EXPECT_EQ(slots_[0].bits, 9U);
  EXPECT_EQ(TakeDirtyCards(), Cards{0});
}

constexpr Access kPeek{.strength = Strength::kWeak, .peek = true};

TEST_F(BarriersTest, MarkingKeepsWhatIsOverwrittenOrLoadedWeakly) {
  BeginMarking();
  barriers_.Store(kHeapAccess, &slots_[0], {});
  barriers_.Exchange(kHeapAccess, &slots_[1], {});
  barriers_.CompareAndSwap(kHeapAccess, &slots_[2], slots_[2], {});
  barriers_.Copy(&slots_[3], &slots_[10], 2);
  barriers_.Load(kWeakAccess, &slots_[5]);
  barriers_.Load(kWeakAccess, &slots_[5]);
  barriers_.Load(kHeapAccess, &slots_[6]);
  barriers_.Load(kPeek, &slots_[7]);
  barriers_.Store(kWeakAccess, &slots_[8], {});
  barriers_.Store(kRootAccess, &slots_[9], {});
  EXPECT_EQ(TakeKept(), (std::vector<size_t>{0, 1, 2, 3, 4, 5}));
}

TEST_F(BarriersTest, EmittedCodeKeepsTheSameAndPreservesRegisters) {
  BeginMarking();
  assembler_.DeferCallsTo(cold_);
  code_.movq(code_.xmm5, r8);
  code_.mov(code_.r10, r8);
  code_.mov(code_.r11, r8);
  emitter_.Store(assembler_, kHeapAccess, Field(0), R(rcx), temporaries_);
  emitter_.StoreNull(assembler_, kHeapAccess, Field(1), {});
  emitter_.Exchange(assembler_, kHeapAccess, Field(2), R(rcx), temporaries_);
  emitter_.CompareAndSwap(assembler_, kHeapAccess, Field(3), R(rcx),
                          temporaries_);
  emitter_.Load(assembler_, kWeakAccess, R(rax), Field(4), {});
  emitter_.Load(assembler_, kHeapAccess, R(rax), Field(5), {});
  emitter_.Load(assembler_, kPeek, R(rax), Field(6), {});
  emitter_.StoreNull(assembler_, kWeakAccess, Field(7), {});
  code_.movq(rax, code_.xmm5);
  for (const Xbyak::Reg64& reg : {r8, code_.r10, code_.r11}) {
    code_.add(rax, reg);
  }
  EXPECT_EQ(Run(0, 10), 40U);
  EXPECT_EQ(TakeKept(), (std::vector<size_t>{0, 1, 2, 3, 4}));
}

TENON_SLOW_PATH uint64_t Double(heap::MutatorState*, uintptr_t argument) {
  return argument * 2;
}

// What other barrier sets are made of, and this one has no use for.
TEST_F(BarriersTest, AssemblerBranchesAndReturnsResults) {
  mutator_.slow_paths[1] = Double;
  const auto run = [&](uint64_t value) {
    const Label done = assembler_.NewLabel();
    assembler_.Test(Width::k32, R(rcx));
    assembler_.Jump(Condition::kEqual, done);
    assembler_.Add(assembler_.MutatorField(
                       offsetof(heap::MutatorState, barrier_words) + 8),
                   10);
    assembler_.Compare(Width::k64, R(rcx), R(r8));
    assembler_.CallSlowPath(Condition::kEqual, 1,
                            {.base = R(rcx), .displacement = 1}, R(rcx));
    assembler_.Bind(done);
    assembler_.Move(R(rax), R(rcx));
    return Run(value, 5);
  };
  EXPECT_EQ(run(0), 0U);
  EXPECT_EQ(run(3), 3U);
  EXPECT_EQ(run(5), 12U);
  EXPECT_EQ(mutator_.barrier_words[1], 20U);
}

}  // namespace

}  // namespace tenon::barriers
