#include "barriers/emitter.h"

namespace tenon::barriers {

void Emitter::Load(Assembler& assembler, Access, Register result, Memory slot,
                   Temporaries) const {
  assembler.Load(Width::k32, result, slot);
}

void Emitter::Store(Assembler& assembler, Access, Memory slot, Register value,
                    Temporaries) const {
  assembler.Store(Width::k32, slot, value);
}

void Emitter::StoreNull(Assembler& assembler, Access, Memory slot,
                        Temporaries) const {
  assembler.StoreZero(Width::k32, slot);
}

void Emitter::CompareAndSwap(Assembler& assembler, Access, Memory slot,
                             Register desired, Temporaries) const {
  assembler.AtomicCompareAndSwap(Width::k32, slot, desired);
}

void Emitter::Exchange(Assembler& assembler, Access, Memory slot,
                       Register value, Temporaries) const {
  assembler.AtomicExchange(Width::k32, slot, value);
}

}  // namespace tenon::barriers
