// The emitter of the card barrier. barriers/card_barriers.h explains it.

#include <cstddef>

#include "barriers/emitter.h"
#include "heap/card.h"
#include "heap/header.h"
#include "heap/mutator_state.h"

namespace tenon::barriers {
namespace {

using heap::MutatorState;

bool NeedsMark(Access access) {
  return access.place == Place::kHeap && !access.initializing;
}

void MarkCard(Assembler& assembler, Memory slot, Register card) {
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
  assembler.StoreByte({.base = card}, static_cast<uint8_t>(heap::Card::kDirty));
}

class CardEmitter final : public Emitter {
 public:
  std::string_view name() const override { return "card"; }

  int TemporariesFor(Operation operation, Access access) const override {
    const bool stores_an_object =
        operation != Operation::kLoad && operation != Operation::kStoreNull;
    return stores_an_object && NeedsMark(access) ? 1 : 0;
  }

  void Store(Assembler& assembler, Access access, Memory slot, Register value,
             Temporaries temporaries) const override {
    Emitter::Store(assembler, access, slot, value, temporaries);
    if (NeedsMark(access)) MarkCard(assembler, slot, temporaries[0]);
  }

  // Cards are read only while this thread is stopped, so the mark may come
  // first, where it cannot disturb the flags.
  void CompareAndSwap(Assembler& assembler, Access access, Memory slot,
                      Register desired,
                      Temporaries temporaries) const override {
    if (NeedsMark(access)) MarkCard(assembler, slot, temporaries[0]);
    Emitter::CompareAndSwap(assembler, access, slot, desired, temporaries);
  }

  void Exchange(Assembler& assembler, Access access, Memory slot,
                Register value, Temporaries temporaries) const override {
    Emitter::Exchange(assembler, access, slot, value, temporaries);
    if (NeedsMark(access)) MarkCard(assembler, slot, temporaries[0]);
  }
};

constexpr CardEmitter kEmitter;

}  // namespace

const Emitter& LinkedEmitter() { return kEmitter; }

}  // namespace tenon::barriers
