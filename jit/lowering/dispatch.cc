// An interface call tries the first place for its selector in the hash table of
// the receiver's class, and leaves the others to the runtime.

#include <array>
#include <cstdint>

#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/lowering/rewriter.h"
#include "jit/runtime.h"

namespace tenon::jit::lowering {

Node* LowerSelection(Rewriter& rewriter, const Node* node) {
  constexpr int64_t kPointerSize = sizeof(uint64_t);
  Graph& graph = rewriter.graph();
  const auto& [selector_hash, mask, entries] = rewriter.layout.selections;
  Node* selector = graph.Floating(Op::kSelector, Type::kLong, node->imm);
  Node* klass = node->inputs[0];
  Node* table = rewriter.Load({.cell = Cell::kLong,
                               .base = klass,
                               .offset = rewriter.layout.klass.selections,
                               .ordering = Ordering::kAcquire});
  Block* has_none =
      rewriter.StepAsideIf({Condition::kEqual, table, graph.Long(0)});

  Node* hash = rewriter.Load({Cell::kInt, selector, selector_hash});
  Node* place = rewriter.Append(
      Op::kAnd, Type::kInt, {hash, rewriter.Load({Cell::kInt, table, mask})});
  Access word = {.cell = Cell::kLong,
                 .base = table,
                 .offset = entries,
                 .index = rewriter.Append(Op::kAdd, Type::kInt, {place, place}),
                 .ordering = Ordering::kAcquire};
  Block* has_other = rewriter.StepAsideIf(
      {Condition::kNotEqual, rewriter.Load(word), selector});
  word.offset += kPointerSize;
  Node* found = rewriter.Load(word);
  const Path hit = {rewriter.Leave(), found};

  rewriter.JoinAside({has_none, has_other});
  Node* selected =
      rewriter.CallStub(Entry::kSelectMethod, Type::kLong, {klass, selector});
  return rewriter.Join(std::array{hit, Path{rewriter.Leave(), selected}});
}

}  // namespace tenon::jit::lowering
