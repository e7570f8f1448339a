#include "barriers/card_emitter.h"

#include <cstddef>

#include "barriers/card_address.h"
#include "barriers/card_rules.h"
#include "barriers/emitter.h"
#include "heap/card.h"
#include "heap/mutator_state.h"

namespace tenon::barriers {

namespace {

using heap::MutatorState;

void KeepTarget(Assembler& assembler, Memory slot) {
  assembler.TestByte(
      assembler.MutatorField(offsetof(MutatorState, barrier_flags)),
      MutatorState::kMarking);
  assembler.CallSlowPath(Condition::kNotEqual, kKeepSlowPath, slot,
                         Register::kNone);
}

}  // namespace

// Both barriers come first, where they cannot disturb a result or the flags.
void CardEmitter::BeforeWrite(Assembler& assembler, Access access, Memory slot,
                              Temporaries temporaries) const {
  constexpr auto kDirty = static_cast<uint8_t>(heap::Card::kDirty);
  static_assert((static_cast<uint8_t>(heap::Card::kYoung) & kDirty) == 0);
  if (WriteKeeps(access)) KeepTarget(assembler, slot);
  if (!WriteMarksCard(access)) return;
  const Memory card = {.base = temporaries[0]};
  FindCard(assembler, slot, card.base);
  if (marking_ == Marking::kAlways) return assembler.StoreByte(card, kDirty);
  const Label marked = assembler.NewLabel();
  assembler.TestByte(card, kDirty);
  assembler.Jump(Condition::kNotEqual, marked);
  assembler.StoreByte(card, kDirty);
  assembler.Bind(marked);
}

int CardEmitter::TemporariesFor(Operation operation, Access access) const {
  const bool stores_an_object =
      operation != Operation::kLoad && operation != Operation::kStoreNull;
  return stores_an_object && WriteMarksCard(access) ? 1 : 0;
}

// A weak slot can meanwhile only be cleared, or given a strongly held object.
void CardEmitter::Load(Assembler& assembler, Access access, Register result,
                       Memory slot, Temporaries temporaries) const {
  if (LoadKeeps(access)) KeepTarget(assembler, slot);
  Emitter::Load(assembler, access, result, slot, temporaries);
}

void CardEmitter::Store(Assembler& assembler, Access access, Memory slot,
                        Register value, Temporaries temporaries) const {
  BeforeWrite(assembler, access, slot, temporaries);
  Emitter::Store(assembler, access, slot, value, temporaries);
}

void CardEmitter::StoreNull(Assembler& assembler, Access access, Memory slot,
                            Temporaries temporaries) const {
  if (WriteKeeps(access)) KeepTarget(assembler, slot);
  Emitter::StoreNull(assembler, access, slot, temporaries);
}

void CardEmitter::CompareAndSwap(Assembler& assembler, Access access,
                                 Memory slot, Register desired,
                                 Temporaries temporaries) const {
  BeforeWrite(assembler, access, slot, temporaries);
  Emitter::CompareAndSwap(assembler, access, slot, desired, temporaries);
}

void CardEmitter::Exchange(Assembler& assembler, Access access, Memory slot,
                           Register value, Temporaries temporaries) const {
  BeforeWrite(assembler, access, slot, temporaries);
  Emitter::Exchange(assembler, access, slot, value, temporaries);
}

}  // namespace tenon::barriers
