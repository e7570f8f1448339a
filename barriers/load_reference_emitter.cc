// The emitter of the load-reference barrier set, which load_reference_rules.h
// explains. An idle barrier is a test and a branch that is not taken, and needs
// no register. A card mark needs one.

#include <cstddef>
#include <cstdint>

#include "barriers/card_address.h"
#include "barriers/card_rules.h"
#include "barriers/emitter.h"
#include "barriers/load_reference_rules.h"
#include "heap/card.h"
#include "heap/header.h"
#include "heap/mutator_state.h"

namespace tenon::barriers {
namespace {

using heap::MutatorState;

void TestFlags(Assembler& assembler, uint8_t flags) {
  assembler.TestByte(
      assembler.MutatorField(offsetof(MutatorState, barrier_flags)), flags);
}

void TestNotNull(Assembler& assembler, Register slot, Register scratch) {
  assembler.Load(assembler.reference_width(), scratch, {.base = slot});
  assembler.Test(assembler.reference_width(), scratch);
}

void TestInCollectionSet(Assembler& assembler, Register slot,
                         Register scratch) {
  constexpr int32_t kTable =
      offsetof(MutatorState, barrier_words) +
      load_reference::kCollectionSetWord * sizeof(uint64_t);
  assembler.Load(assembler.reference_width(), scratch, {.base = slot});
  assembler.ShiftRight(scratch,
                       load_reference::kGranuleShift - heap::kWordShift);
  assembler.Add(scratch, assembler.MutatorField(kTable));
  assembler.TestByte({.base = scratch}, UINT8_MAX);
}

void Keep(Assembler& assembler, Access access, Memory slot) {
  if (!load_reference::WriteKeepsOld(access)) return;
  TestFlags(assembler, load_reference::kMarking);
  assembler.CallSlowPath(Condition::kNotEqual,
                         {load_reference::kKeepSlowPath, TestNotNull}, slot,
                         Register::kNone);
}

void Heal(Assembler& assembler, Memory slot) {
  TestFlags(assembler, load_reference::kMoving);
  assembler.CallSlowPath(Condition::kNotEqual,
                         {load_reference::kHealSlowPath, TestInCollectionSet},
                         slot, Register::kNone);
}

void LoadWeakly(Assembler& assembler, Access access, Register result,
                Memory slot) {
  Memory tagged = slot;
  tagged.displacement += load_reference::WeakLoadTag(access);
  const Label idle = assembler.NewLabel();
  const Label done = assembler.NewLabel();
  TestFlags(assembler, load_reference::kAnyFlag);
  assembler.Jump(Condition::kEqual, idle);
  assembler.CallSlowPath(Condition::kAlways,
                         {load_reference::kWeakLoadSlowPath}, tagged, result);
  assembler.Jump(Condition::kAlways, done);
  assembler.Bind(idle);
  assembler.Load(assembler.reference_width(), result, slot);
  assembler.Bind(done);
}

// The card is found before the write, which may overwrite a register of the
// slot or leave its outcome in the flags, and is marked after it.
template <typename Write>
void WriteAndMarkCard(Assembler& assembler, Access access, Memory slot,
                      Temporaries temporaries, const Write& write) {
  if (!WriteMarksCard(access)) return write();
  const Register card = temporaries[0];
  FindCard(assembler, slot, card);
  write();
  assembler.StoreByte({.base = card}, static_cast<uint8_t>(heap::Card::kDirty));
}

class LoadReferenceEmitter final : public Emitter {
 public:
  std::string_view name() const override { return "load-reference"; }
  int TemporariesFor(Operation operation, Access access) const override {
    const bool stores_an_object =
        operation != Operation::kLoad && operation != Operation::kStoreNull;
    return stores_an_object && WriteMarksCard(access) ? 1 : 0;
  }

  void Load(Assembler& assembler, Access access, Register result, Memory slot,
            Temporaries temporaries) const override {
    if (access.strength != Strength::kStrong) {
      return LoadWeakly(assembler, access, result, slot);
    }
    Heal(assembler, slot);
    Emitter::Load(assembler, access, result, slot, temporaries);
  }

  void Store(Assembler& assembler, Access access, Memory slot, Register value,
             Temporaries temporaries) const override {
    Keep(assembler, access, slot);
    WriteAndMarkCard(assembler, access, slot, temporaries, [&] {
      Emitter::Store(assembler, access, slot, value, temporaries);
    });
  }

  void StoreNull(Assembler& assembler, Access access, Memory slot,
                 Temporaries temporaries) const override {
    Keep(assembler, access, slot);
    Emitter::StoreNull(assembler, access, slot, temporaries);
  }

  void CompareAndSwap(Assembler& assembler, Access access, Memory slot,
                      Register desired,
                      Temporaries temporaries) const override {
    Keep(assembler, access, slot);
    Heal(assembler, slot);
    WriteAndMarkCard(assembler, access, slot, temporaries, [&] {
      Emitter::CompareAndSwap(assembler, access, slot, desired, temporaries);
    });
  }

  void Exchange(Assembler& assembler, Access access, Memory slot,
                Register value, Temporaries temporaries) const override {
    Keep(assembler, access, slot);
    Heal(assembler, slot);
    WriteAndMarkCard(assembler, access, slot, temporaries, [&] {
      Emitter::Exchange(assembler, access, slot, value, temporaries);
    });
  }
};

constexpr LoadReferenceEmitter kEmitter;

}  // namespace

const Emitter& LinkedEmitter() { return kEmitter; }

}  // namespace tenon::barriers
