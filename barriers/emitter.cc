#include "barriers/emitter.h"

namespace tenon::barriers {

void Emitter::Load(Assembler& assembler, Access, Register result, Memory slot,
                   Temporaries) const {
  assembler.Load(assembler.reference_width(), result, slot);
}

void Emitter::Store(Assembler& assembler, Access, Memory slot, Register value,
                    Temporaries) const {
  assembler.Store(assembler.reference_width(), slot, value);
}

void Emitter::StoreNull(Assembler& assembler, Access, Memory slot,
                        Temporaries) const {
  assembler.StoreZero(assembler.reference_width(), slot);
}

void Emitter::CompareAndSwap(Assembler& assembler, Access, Memory slot,
                             Register desired, Temporaries) const {
  assembler.AtomicCompareAndSwap(assembler.reference_width(), slot, desired);
}

void Emitter::Exchange(Assembler& assembler, Access, Memory slot,
                       Register value, Temporaries) const {
  assembler.AtomicExchange(assembler.reference_width(), slot, value);
}

}  // namespace tenon::barriers
