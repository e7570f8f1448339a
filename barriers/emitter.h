// How a barrier set writes reference accesses into generated code.

#ifndef TENON_BARRIERS_EMITTER_H_
#define TENON_BARRIERS_EMITTER_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "barriers/access.h"
#include "barriers/assembler.h"

namespace tenon::barriers {

enum class Operation : uint8_t {
  kLoad,
  kStore,
  kStoreNull,
  kCompareAndSwap,
  kExchange,
};

// No barrier set may ask for more.
inline constexpr int kMaxTemporaries = 2;

// Registers that an access may overwrite: at least as many as the emitter asks
// for, distinct from one another and from every operand and result.
using Temporaries = std::span<const Register>;

// Each function emits a whole access: the memory operation and its barriers.
//
// References are scaled offsets. A slot has the assembler's reference_width(),
// and a narrow one's value has a zero upper half in a register. A slot may have
// any form of address; [heap_base + reference * 8 + field] is the cheapest. The
// code changes only its result, its temporaries and the flags. It may push onto
// the stack, reaches no safepoint, and holds no absolute address.
//
// The functions defined here emit the bare operation, so a barrier set
// overrides just those that it adds to.
class Emitter {
 public:
  // Names the barrier set, which compiled code depends on.
  virtual std::string_view name() const = 0;

  // One that reads what it shares with other threads before it writes that,
  // which pays on many processors. Code from the two may be mixed.
  virtual const Emitter& Sparing() const { return *this; }

  virtual int TemporariesFor(Operation operation, Access access) const = 0;

  // `result` may be one of the slot's registers.
  virtual void Load(Assembler& assembler, Access access, Register result,
                    Memory slot, Temporaries temporaries) const;

  // `value` may be one of the slot's registers.
  virtual void Store(Assembler& assembler, Access access, Memory slot,
                     Register value, Temporaries temporaries) const;
  virtual void StoreNull(Assembler& assembler, Access access, Memory slot,
                         Temporaries temporaries) const;

  // Expects the value in rax, which neither `slot` nor `desired` may use.
  // Leaves the slot's old value in rax, and the zero flag set if it swapped.
  virtual void CompareAndSwap(Assembler& assembler, Access access, Memory slot,
                              Register desired, Temporaries temporaries) const;

  // Leaves the slot's old value in `value`, which `slot` may not use.
  virtual void Exchange(Assembler& assembler, Access access, Memory slot,
                        Register value, Temporaries temporaries) const;

 protected:
  // Emitters are constants, and are never destroyed.
  ~Emitter() = default;
};

// The emitter of the barrier set that this program was linked with.
const Emitter& LinkedEmitter();

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_EMITTER_H_
