// The emitter of the empty barrier set.

#include "barriers/emitter.h"

namespace tenon::barriers {
namespace {

class NoneEmitter final : public Emitter {
 public:
  std::string_view name() const override { return "none"; }
  int TemporariesFor(Operation, Access) const override { return 0; }
};

constexpr NoneEmitter kEmitter;

}  // namespace

const Emitter& LinkedEmitter() { return kEmitter; }

}  // namespace tenon::barriers
