// The basic blocks of a method's bytecode.

#ifndef TENON_JIT_FRONTEND_FLOW_H_
#define TENON_JIT_FRONTEND_FLOW_H_

#include <cstdint>
#include <optional>
#include <span>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/liveness.h"
#include "classfile/variables.h"
#include "jit/frontend/handler_map.h"
#include "jit/frontend/profile.h"
#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {

// A call of a subroutine that has not returned. A block has one copy for each
// chain of these that reaches it, which turns jsr and ret into plain jumps.
struct Subroutine {
  const Subroutine* caller;
  uint32_t return_bci;
  uint32_t depth;
};

struct FlowBlock {
  struct Edge {
    FlowBlock* target;
    float probability;  // 0 on the way to an exception handler.
  };

  explicit FlowBlock(Zone* zone) : successors(zone), predecessors(zone) {}

  // The successor that starts at `target_bci`.
  FlowBlock* Successor(uint32_t target_bci) const;

  uint32_t bci = 0;
  uint32_t end_bci = 0;
  const Subroutine* subroutine = nullptr;
  FlowBlock* next_copy = nullptr;
  uint32_t index = 0;  // In reverse postorder.
  ZoneVector<Edge> successors;
  ZoneVector<FlowBlock*> predecessors;
  std::optional<uint64_t> branch_count;  // If it ends in a conditional branch.

  // Whether an edge leads here from no earlier in the order. Then:
  bool is_loop_header = false;
  BitSet changed_locals;  // Those that may differ when control comes back.
  float iterations = 1;   // The expected number for each entry.
  bool has_run = true;    // False if it has branches, and none has a count.

  // While a loop is analysed: its header if the block is in it, and how often
  // the block runs for each visit to that.
  const FlowBlock* analyzed_loop = nullptr;
  float visits = 0;
};

class Flow {
 public:
  // `profile` is asked only while this is made. The visible ones of `kept` are
  // live.
  Flow(Zone& zone, const Profile& profile, const classfile::Code& code,
       uint32_t entry_bci, std::optional<classfile::Variables> kept);

  // False if subroutines are not nested, and then nothing else may be asked.
  bool is_regular() const { return is_regular_; }
  // Whether some loop can be entered elsewhere than at its header.
  bool has_side_entries() const { return has_side_entries_; }
  // In reverse postorder, from the entry.
  std::span<FlowBlock* const> blocks() const { return blocks_; }
  const classfile::Liveness& liveness() const { return liveness_; }
  const HandlerMap& handlers() const { return handlers_; }

  // The type in which the code from the entry on reads a live local.
  Type TypeAtEntry(uint32_t local) const;

 private:
  void FindLeaders();
  FlowBlock* BlockAt(uint32_t bci, const Subroutine* subroutine);
  void Link(FlowBlock* from, uint32_t bci, const Subroutine* subroutine,
            float probability);
  void LinkSuccessors(FlowBlock* block, const Profile& profile);
  void LinkSwitch(FlowBlock* block, classfile::Instruction last,
                  const Profile& profile);
  void Discover(uint32_t entry_bci, const Profile& profile);
  void AnalyzeLoop(FlowBlock* header);

  Zone& zone_;
  const classfile::Code& code_;
  std::optional<classfile::Variables> kept_;
  classfile::Liveness liveness_;
  HandlerMap handlers_;
  BitSet leaders_;
  std::span<FlowBlock*> by_bci_;
  ZoneVector<FlowBlock*> blocks_;
  bool is_regular_ = true;
  bool has_side_entries_ = false;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_FRONTEND_FLOW_H_
