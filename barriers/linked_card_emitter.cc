#include "barriers/card_emitter.h"
#include "barriers/emitter.h"

namespace tenon::barriers {

namespace {

// CardEmitter has no twin, for a set that derives from it would lose its
// additions.
class TwinnedEmitter final : public CardEmitter {
 public:
  const Emitter& Sparing() const override {
    static constexpr CardEmitter kSparing(Marking::kUnlessDirty);
    return kSparing;
  }
};

}  // namespace

const Emitter& LinkedEmitter() {
  static constexpr TwinnedEmitter kEmitter;
  return kEmitter;
}

}  // namespace tenon::barriers
