#include "barriers/card_emitter.h"
#include "barriers/emitter.h"

namespace tenon::barriers {

const Emitter& LinkedEmitter() {
  static constexpr CardEmitter kEmitter;
  return kEmitter;
}

}  // namespace tenon::barriers
