// The walk over a method that every target makes. The main line comes first, in
// block order; then the blocks that are aside; and then the detours, which are
// the parts of single nodes that are out of line.

#ifndef TENON_JIT_BACKEND_CODE_WRITER_H_
#define TENON_JIT_BACKEND_CODE_WRITER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "jit/backend/frame_describer.h"
#include "jit/backend/plan.h"
#include "jit/code/origins.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"

namespace tenon::jit {

// Until it is bound, the displacements that refer to it form a linked list.
struct CodeLabel {
  static constexpr uint32_t kUnbound = UINT32_MAX;

  uint32_t offset = kUnbound;
  uint32_t last_use = 0;  // The end of a displacement.
};

struct Detour {
  const Node* node;
  CodeLabel entry = {};
  CodeLabel rejoin = {};
  uint32_t record = 0;  // Of a trap.
};

class CodeWriter {
 protected:
  explicit CodeWriter(const Plan& plan);
  ~CodeWriter() = default;

  // Writes the prologue, the blocks and the detours.
  void WriteMethod();

  virtual uint32_t WrittenSize() const = 0;
  virtual void WritePrologue(bool checks_stack) = 0;
  virtual void BeginBlock(CodeLabel& label, bool is_hot_loop) = 0;
  virtual void WriteMoves(std::span<const Move> moves) = 0;
  virtual void WriteNode(const Node* node) = 0;
  // Whether the instructions for `user` can do the work of `value` as well. It
  // is asked only if `value` comes right before, and nothing else needs it.
  virtual bool CanFold(const Node* value, const Node* user) const = 0;
  virtual void WriteDetour(Detour& detour) = 0;

  // Of an input of the node that is being written.
  bool IsFolded(const Node* value) const { return value == folded_; }

  // A block that would only jump is not written, so these look through it.
  CodeLabel& LabelOf(const Block* block) {
    return labels_[DestinationOf(block)->id];
  }
  bool IsNext(const Block* block) const {
    return DestinationOf(block) == next_block_;
  }

  Detour& NewDetour(const Node* node);
  // Traps with the same record share one.
  Detour& DetourOfTrap(const Node* node);
  // The call that `node` makes returns to `offset`.
  void RecordCall(const Node* node, uint32_t offset, RegisterSet pushed);

  const Plan& plan_;
  const Allocation& allocation_;
  FrameDescriber frames_;

 private:
  bool IsEmpty(const Block* block) const;
  const Block* DestinationOf(const Block* block) const;
  void WriteBlock(const Block* block);
  bool IsWorthRepeating(const Block* from) const;
  void WriteBody(const Block* block, int repeats);

  OriginWriter origins_;
  std::span<CodeLabel> labels_;  // By block.
  const Block* next_block_ = nullptr;
  const Node* folded_ = nullptr;
  ZoneVector<Detour*> detours_;
  Detour* last_trap_ = nullptr;
  // Safepoints by index, and the blocks that their exceptions land in.
  ZoneVector<std::pair<size_t, const Block*>> landings_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_BACKEND_CODE_WRITER_H_
