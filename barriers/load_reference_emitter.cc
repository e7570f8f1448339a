// The emitter of the load-reference barrier set, which load_reference_rules.h
// explains. An idle barrier is a test and a branch that is not taken, and needs
// no register.

#include <cstddef>
#include <cstdint>

#include "barriers/emitter.h"
#include "barriers/load_reference_rules.h"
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

class LoadReferenceEmitter final : public Emitter {
 public:
  std::string_view name() const override { return "load-reference"; }
  int TemporariesFor(Operation, Access) const override { return 0; }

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
    Emitter::Store(assembler, access, slot, value, temporaries);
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
    Emitter::CompareAndSwap(assembler, access, slot, desired, temporaries);
  }

  void Exchange(Assembler& assembler, Access access, Memory slot,
                Register value, Temporaries temporaries) const override {
    Keep(assembler, access, slot);
    Heal(assembler, slot);
    Emitter::Exchange(assembler, access, slot, value, temporaries);
  }
};

constexpr LoadReferenceEmitter kEmitter;

}  // namespace

const Emitter& LinkedEmitter() { return kEmitter; }

}  // namespace tenon::barriers
