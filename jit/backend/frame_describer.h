// Writes the record by which the runtime reads a frame at a safepoint.

#ifndef TENON_JIT_BACKEND_FRAME_DESCRIBER_H_
#define TENON_JIT_BACKEND_FRAME_DESCRIBER_H_

#include <cstdint>

#include "jit/backend/plan.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {

constexpr uint32_t WordOfSlot(uint32_t slot) {
  return kOriginalReturnWord + 1 + slot;
}

class FrameDescriber {
 public:
  explicit FrameDescriber(const Plan& plan)
      : plan_(plan),
        frame_words_(WordOfSlot(plan.allocation.slot_count())),
        reference_words_(&plan.graph.zone()) {}

  uint32_t frame_words() const { return frame_words_; }

  // Returns the place of the record for a call by `node`. The `pushed`
  // registers lie below the frame, in the order of their numbers.
  uint32_t Describe(const Node* node, RegisterSet pushed);
  // The stub of a trap pushes them all.
  uint32_t DescribeTrap(const Node* node) {
    return Describe(node, ~RegisterSet{0});
  }

 private:
  Source SourceOf(const Node* node, const Node* value, RegisterSet pushed);
  uint32_t WordOfRegister(int reg, RegisterSet pushed) const;

  const Plan& plan_;
  const uint32_t frame_words_;
  ZoneVector<uint32_t> reference_words_;
  uint32_t last_record_ = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_FRAME_DESCRIBER_H_
