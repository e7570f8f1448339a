#ifndef TENON_BARRIERS_CARD_ADDRESS_H_
#define TENON_BARRIERS_CARD_ADDRESS_H_

#include <cstddef>

#include "barriers/assembler.h"
#include "heap/card.h"
#include "heap/header.h"
#include "heap/mutator_state.h"

namespace tenon::barriers {

// Emits code that leaves the address of the slot's card in `card`.
inline void FindCard(Assembler& assembler, Memory slot, Register card) {
  using heap::MutatorState;
  if (slot.base == assembler.heap_base() && slot.scale == heap::kWordSize) {
    // The index is a reference: count in words, and never form the address.
    assembler.LoadAddress(
        card, {.base = slot.index,
               .displacement = slot.displacement >> heap::kWordShift});
    assembler.ShiftRight(card, heap::kCardShift - heap::kWordShift);
    assembler.Add(card, assembler.MutatorField(offsetof(MutatorState, cards)));
  } else {
    assembler.LoadAddress(card, slot);
    assembler.ShiftRight(card, heap::kCardShift);
    assembler.Add(card,
                  assembler.MutatorField(offsetof(MutatorState, biased_cards)));
  }
}

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_CARD_ADDRESS_H_
