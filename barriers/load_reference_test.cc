// Puts both forms of the load-reference barrier set, the C++ one and the code
// that it emits, through the same cases.

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "barriers/emitter.h"
#include "barriers/load_reference_barriers.h"
#include "barriers/x64_assembler.h"
#include "gtest/gtest.h"

namespace tenon::barriers {
namespace {

using heap::Offset;
using Slot = heap::ScaledSlot;
using Objects = std::vector<uint32_t>;
using Xbyak::util::eax, Xbyak::util::ecx, Xbyak::util::r8, Xbyak::util::r9,
    Xbyak::util::rax, Xbyak::util::rcx, Xbyak::util::rdi, Xbyak::util::rdx,
    Xbyak::util::rsi;

constexpr Access kPeek{.strength = Strength::kWeak, .peek = true};
constexpr Access kPhantom{.strength = Strength::kPhantom};
constexpr size_t kSlots = 8;
constexpr std::array kTemporaries = {RegisterOf(Xbyak::Operand::R10)};

// Moves each object to the same place in another region.
class FakeCollector final : public LoadReferenceSupport<Slot> {
 public:
  FakeCollector(heap::Heap& heap, heap::Snapshot& young, heap::Extent from,
                heap::Extent to)
      : LoadReferenceSupport(heap, young), from_(from), to_(to) {}

  void HealObject(heap::Object object) override {
    for (size_t i = 0; i < kSlots; ++i) {
      Heal(object.FieldAt<Slot>(heap::kWordSize) + i);
    }
  }

  int evacuations = 0;
  // Is written, as if by another thread, while an object is being copied.
  Slot* contested = nullptr;
  Slot rival = {};

 private:
  Offset Evacuate(Offset object) override {
    ++evacuations;
    if (contested != nullptr) *std::exchange(contested, nullptr) = rival;
    return to_.begin + (object - from_.begin);
  }

  heap::Extent from_;
  heap::Extent to_;
};

enum class Form : uint8_t { kFunctions, kInlineCode, kColdCode };

class LoadReferenceTest : public testing::TestWithParam<Form> {
 protected:
  // Slot i begins by referring to Old(i).
  LoadReferenceTest() {
    barriers_.Attach(mutator_);
    mutator_.cards = heap_->cards().cards();
    young_.Initialize(heap_->base(), young_limits_.data(),
                      heap_->region_shift(), heap_->marks());
    young_.LimitAt(to_.begin) = to_.end;
    for (uint32_t i = 0; i < kSlots; ++i) slots_[i].bits = Old(i);
    heap_->snapshot().LimitAt(from_.begin) = from_.end;
    collector_.SetInCollectionSet(from_, true);
  }

  static uint32_t Reference(heap::Extent region, uint32_t i) {
    return static_cast<uint32_t>(region.begin.value() / heap::kWordSize) + i;
  }
  uint32_t Old(uint32_t i) const { return Reference(from_, i); }
  uint32_t New(uint32_t i) const { return Reference(to_, i); }

  void Enter(uint8_t phase) {
    collector_.set_flags(phase);
    collector_.Inform(mutator_);
  }
  Objects TakeKept() {
    Objects kept;
    for (const Offset object : heap_->snapshot().TakeKept()) {
      kept.push_back((object - from_.begin).count() / heap::kWordSize);
    }
    return kept;
  }

  // The emitted load overwrites a register of its own address.
  uint32_t Load(size_t i, Access access = kHeapAccess) {
    if (GetParam() == Form::kFunctions) {
      return barriers_.Load(access, &slots_[i]).bits;
    }
    emitter_.Load(Begin(), access, R(rdx), Field(i), {});
    code_.mov(rax, rdx);
    return Run();
  }
  void Store(size_t i, uint32_t value, Access access = kHeapAccess) {
    if (GetParam() == Form::kFunctions) {
      return barriers_.Store(access, &slots_[i], {value});
    }
    if (value == 0) {
      emitter_.StoreNull(Begin(), access, Field(i), {});
    } else {
      emitter_.Store(Begin(), access, Field(i), R(rcx), kTemporaries);
    }
    Run(value);
  }
  uint32_t CompareAndSwap(size_t i, uint32_t expected, uint32_t desired) {
    if (GetParam() == Form::kFunctions) {
      return barriers_
          .CompareAndSwap(kHeapAccess, &slots_[i], {expected}, {desired})
          .bits;
    }
    code_.mov(eax, expected);
    emitter_.CompareAndSwap(Begin(), kHeapAccess, Field(i), R(rcx),
                            kTemporaries);
    code_.sete(code_.cl);
    code_.mov(code_.ptr[r8], code_.cl);
    const uint32_t found = Run(desired);
    EXPECT_EQ(swapped_, found == expected);
    return found;
  }
  uint32_t Exchange(size_t i, uint32_t value) {
    if (GetParam() == Form::kFunctions) {
      return barriers_.Exchange(kHeapAccess, &slots_[i], {value}).bits;
    }
    emitter_.Exchange(Begin(), kHeapAccess, Field(i), R(rcx), kTemporaries);
    code_.mov(eax, ecx);
    return Run(value);
  }

  Assembler& Begin() {
    if (GetParam() == Form::kColdCode) assembler_.DeferCallsTo(cold_);
    return assembler_;
  }
  uint32_t Run(uint32_t in_rcx = 0) {
    code_.ret();
    cold_.Emit(code_);
    EXPECT_EQ(Xbyak::GetError(), 0);
    code_.setProtectModeRE();
    using Function =
        uint32_t (*)(heap::MutatorState*, void*, uint64_t, uint64_t, bool*);
    const uint32_t result = code_.getCode<Function>()(
        &mutator_, heap_->base().As(), Reference(home_, 0), in_rcx, &swapped_);
    code_.setProtectModeRW();
    code_.reset();
    return result;
  }

  static Register R(const Xbyak::Reg& reg) { return X64Assembler::From(reg); }
  static Memory Field(size_t i) {
    return X64Assembler::From(rsi + rdx * 8 + (8 + i * sizeof(Slot)));
  }
  heap::Extent ClaimRegion() {
    return heap_->Claim(heap::RegionKind::kOld, heap_->region_size()).extent;
  }

  const std::unique_ptr<heap::Heap> heap_ =
      heap::Heap::Create({.capacity = MiB(2)});
  const heap::Extent home_ = ClaimRegion();
  const heap::Extent from_ = ClaimRegion();
  const heap::Extent to_ = ClaimRegion();
  Slot* const slots_ = heap_->At(home_.begin).FieldAt<Slot>(heap::kWordSize);
  std::vector<Offset> young_limits_{heap_->region_count()};
  heap::Snapshot young_;
  FakeCollector collector_{*heap_, young_, from_, to_};
  const LoadReferenceBarriers<Slot> barriers_{collector_};
  heap::MutatorState mutator_;

  Xbyak::CodeGenerator code_{4096, Xbyak::DontSetProtectRWE};
  ColdCalls cold_;
  X64Assembler assembler_{code_, R(rdi), R(rsi)};
  const Emitter& emitter_ = LinkedEmitter();
  bool swapped_ = false;
};

INSTANTIATE_TEST_SUITE_P(, LoadReferenceTest,
                         testing::Values(Form::kFunctions, Form::kInlineCode,
                                         Form::kColdCode));

TEST_P(LoadReferenceTest, IdleBarriersDoNothing) {
  EXPECT_EQ(Load(0), Old(0));
  EXPECT_EQ(Load(1, kWeakAccess), Old(1));
  EXPECT_EQ(Exchange(2, New(0)), Old(2));
  EXPECT_EQ(CompareAndSwap(3, Old(3), New(0)), Old(3));
  Store(4, New(0));
  EXPECT_EQ(collector_.evacuations, 0);
  EXPECT_EQ(TakeKept(), Objects{});
}

TEST_P(LoadReferenceTest, EveryLoadGivesTheNewCopyAndHealsItsSlot) {
  Enter(load_reference::kMoving);
  uint32_t i = 0;
  for (const Access access :
       {kHeapAccess, kRootAccess, kWeakAccess, kPeek, kPhantom}) {
    EXPECT_EQ(Load(i, access), New(i));
    EXPECT_EQ(slots_[i].bits, New(i));
    EXPECT_EQ(Load(i, access), New(i));
    ++i;
  }
  Store(i, 0);
  EXPECT_EQ(Load(i), 0U);
  EXPECT_EQ(collector_.evacuations, 5);
}

TEST_P(LoadReferenceTest, SwapsSeeThroughOldCopies) {
  Enter(load_reference::kMoving);
  EXPECT_EQ(CompareAndSwap(0, New(0), New(7)), New(0));
  EXPECT_EQ(slots_[0].bits, New(7));
  EXPECT_EQ(CompareAndSwap(1, New(0), New(7)), New(1));
  EXPECT_EQ(slots_[1].bits, New(1));
  EXPECT_EQ(Exchange(2, New(7)), New(2));
  EXPECT_EQ(slots_[2].bits, New(7));
}

TEST_P(LoadReferenceTest, HealingNeverUndoesAStore) {
  Enter(load_reference::kMoving);
  collector_.rival = {New(7)};
  collector_.contested = &slots_[0];
  EXPECT_EQ(Load(0), New(7));
  collector_.contested = &slots_[1];
  EXPECT_EQ(CompareAndSwap(1, New(1), 0), New(7));
  EXPECT_EQ(slots_[0].bits, New(7));
  EXPECT_EQ(slots_[1].bits, New(7));
}

TEST_P(LoadReferenceTest, MarkingKeepsWhatIsOverwrittenOrLoadedWeakly) {
  Enter(load_reference::kMarkingOld);
  Store(0, New(0));
  Store(1, 0, kRootAccess);
  Exchange(2, 0);
  CompareAndSwap(3, Old(3), 0);
  EXPECT_EQ(Load(4, kWeakAccess), Old(4));
  EXPECT_EQ(Load(5, kPeek), Old(5));
  EXPECT_EQ(Load(5), Old(5));
  Store(6, 0, kWeakAccess);
  Store(7, New(0), kInitializingAccess);
  EXPECT_EQ(TakeKept(), (Objects{0, 1, 2, 3, 4}));
}

TEST_P(LoadReferenceTest, AWeakLoadNeverRevivesTheDead) {
  Enter(load_reference::kMarkingOld);
  Load(0, kWeakAccess);
  Enter(load_reference::kClearingOld);
  EXPECT_EQ(Load(0, kWeakAccess), Old(0));
  for (const Access access : {kWeakAccess, kPeek, kPhantom}) {
    EXPECT_EQ(Load(1, access), 0U);
  }
}

// The young snapshot covers New(i), and the old one Old(i).
TEST_P(LoadReferenceTest, EachGenerationIsMarkedAndClearedOnItsOwn) {
  for (uint32_t i = 4; i < kSlots; ++i) slots_[i].bits = New(i);
  Enter(load_reference::kMarkingYoung);
  Store(0, 0);
  Load(4, kWeakAccess);
  EXPECT_EQ(TakeKept(), Objects{});
  EXPECT_EQ(young_.TakeKept().size(), 1U);

  Enter(load_reference::kClearingYoung | load_reference::kMarkingOld);
  EXPECT_EQ(Load(1, kWeakAccess), Old(1));
  EXPECT_EQ(Load(4, kWeakAccess), New(4));
  EXPECT_EQ(Load(5, kWeakAccess), 0U);
  Store(2, 0);
  Store(6, 0);
  EXPECT_EQ(TakeKept(), (Objects{1, 2}));
  EXPECT_EQ(young_.TakeKept().size(), 0U);
}

TEST_P(LoadReferenceTest, WritesOfObjectsIntoTheHeapMarkTheirCard) {
  const auto take_card = [&] {
    const bool was_dirty = heap_->cards().IsDirty(home_.begin);
    heap_->cards().Clean(home_);
    return was_dirty;
  };
  Store(0, New(0));
  EXPECT_TRUE(take_card());
  Exchange(1, New(0));
  EXPECT_TRUE(take_card());
  CompareAndSwap(2, Old(2), New(0));
  EXPECT_TRUE(take_card());
  barriers_.Copy(slots_ + 6, slots_ + 4, 2);
  EXPECT_TRUE(take_card());

  Load(3);
  Store(3, 0);
  Store(4, New(0), kRootAccess);
  Store(5, New(0), kInitializingAccess);
  EXPECT_FALSE(take_card());
}

// JNI's IsSameObject must agree with NewLocalRef on a weak reference.
TEST_P(LoadReferenceTest, ADeadWeakRootEqualsNullAsSoonAsItLoadsAsNull) {
  constexpr Access kLoad{.place = Place::kRoot, .strength = Strength::kPhantom};
  constexpr Access kCompare{
      .place = Place::kRoot, .strength = Strength::kPhantom, .peek = true};
  Enter(load_reference::kMarkingOld);
  Load(0, kWeakAccess);
  Enter(load_reference::kClearingOld);
  // Only C++ reads such roots.
  for (const Access access : {kLoad, kCompare}) {
    EXPECT_EQ(barriers_.Load(access, &slots_[0]).bits, Old(0));
    EXPECT_EQ(barriers_.Load(access, &slots_[1]).bits, 0U);
  }
}

TEST_P(LoadReferenceTest, CopiesNeverSpreadOldCopies) {
  Enter(load_reference::kMarkingOld);
  barriers_.Copy(slots_ + 6, slots_ + 4, 2);
  EXPECT_EQ(TakeKept(), (Objects{6, 7}));

  Enter(load_reference::kMoving);
  barriers_.Copy(slots_ + 1, slots_, 2);
  const heap::Object clone = heap_->At(home_.begin + KiB(1));
  barriers_.Clone(clone, heap_->At(home_.begin),
                  Bytes(heap::kWordSize + kSlots * sizeof(Slot)));
  const auto* cloned = clone.FieldAt<uint32_t>(heap::kWordSize);
  EXPECT_EQ(Objects(cloned, cloned + kSlots),
            (Objects{New(0), New(0), New(1), New(3), New(4), New(5), New(4),
                     New(5)}));
}

TEST_P(LoadReferenceTest, EvacuationPreservesEveryRegister) {
  Enter(load_reference::kMoving);
  const std::array others = {rax, rcx, r8, r9, code_.r10, code_.r11};
  for (const Xbyak::Reg64& reg : others) code_.mov(reg, 1);
  code_.movq(code_.xmm0, rax);
  emitter_.Load(Begin(), kHeapAccess, R(rdx), Field(0), {});
  for (const Xbyak::Reg64& reg : others) code_.add(rdx, reg);
  code_.movq(rax, code_.xmm0);
  code_.add(rax, rdx);
  EXPECT_EQ(Run(), New(0) + others.size() + 1);
}

}  // namespace
}  // namespace tenon::barriers
