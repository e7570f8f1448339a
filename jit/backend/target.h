// All that the compiler needs of a kind of processor.

#ifndef TENON_JIT_BACKEND_TARGET_H_
#define TENON_JIT_BACKEND_TARGET_H_

#include <cstddef>
#include <cstdint>

#include "jit/backend/plan.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "jit/request.h"

namespace tenon::jit {

class Target : public Machine {
 public:
  virtual Capabilities capabilities() const = 0;
  // As `Assumption::Kind::kCpuFeatures`.
  virtual uint32_t cpu_features() const = 0;

  // Whether the node's instructions can take this constant input as it is.
  virtual bool AcceptsConstant(const Node* node, size_t index) const = 0;

  // Returns false if the code is larger than `kMaxCodeSize`.
  virtual bool WriteCode(const Plan& plan) const = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_TARGET_H_
