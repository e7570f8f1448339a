#ifndef TENON_BARRIERS_CARD_EMITTER_H_
#define TENON_BARRIERS_CARD_EMITTER_H_

#include <cstdint>
#include <string_view>

#include "barriers/access.h"
#include "barriers/assembler.h"
#include "barriers/emitter.h"

namespace tenon::barriers {

// The emitter of the card barrier set, which card_rules.h explains. A set that
// adds to that one derives from this.
class CardEmitter : public Emitter {
 public:
  enum class Marking : uint8_t { kAlways, kUnlessDirty };

  constexpr CardEmitter() = default;
  constexpr explicit CardEmitter(Marking marking) : marking_(marking) {}

  std::string_view name() const override { return "card"; }
  int TemporariesFor(Operation operation, Access access) const override;

  void Load(Assembler& assembler, Access access, Register result, Memory slot,
            Temporaries temporaries) const override;
  void Store(Assembler& assembler, Access access, Memory slot, Register value,
             Temporaries temporaries) const override;
  void StoreNull(Assembler& assembler, Access access, Memory slot,
                 Temporaries temporaries) const override;
  void CompareAndSwap(Assembler& assembler, Access access, Memory slot,
                      Register desired, Temporaries temporaries) const override;
  void Exchange(Assembler& assembler, Access access, Memory slot,
                Register value, Temporaries temporaries) const override;

 private:
  void BeforeWrite(Assembler& assembler, Access access, Memory slot,
                   Temporaries temporaries) const;

  Marking marking_ = Marking::kAlways;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_CARD_EMITTER_H_
