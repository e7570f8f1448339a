// A runtime that only interprets has no code to observe.

#include "base/check.h"
#include "vm/compiler/observation.h"

namespace tenon::vm::compiler {

Framing FramingAt(Address /*pc*/) { return Framing::kNotCompiled; }

void DescribeInstruction(Address /*pc*/, ActivationVisitor /*visit*/) {
  TENON_UNREACHABLE();
}

bool DescribeReturn(Address /*pc*/, Address /*fp*/,
                    ActivationVisitor /*visit*/) {
  return false;
}

void AnnounceDeoptimizations() {}

}  // namespace tenon::vm::compiler
