// Appends nodes to a graph, folding as it goes. Folding early is what lets a
// constant method handle turn into the code of its target.

#ifndef TENON_JIT_BUILDER_BUILDER_H_
#define TENON_JIT_BUILDER_BUILDER_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit {

// A place in memory, and the manner of reaching it.
struct Access {
  Cell cell;
  Node* base;
  int64_t offset = 0;
  uint32_t flags = 0;
  Node* index = nullptr;
  Ordering ordering = Ordering::kPlain;
  uint8_t field_tag = 0;
};

// A block that is not ended yet, and the value that it has come up with.
struct Path {
  Block* block;
  Node* value = nullptr;
};

// The two sides of a branch. One that cannot be reached is null.
struct Fork {
  Block* if_true;
  Block* if_false;
};

class Builder {
 public:
  // In an empty graph, it makes and enters the first block.
  Builder(Runtime& runtime, Graph& graph, std::vector<Assumption>& assumptions);

  Graph& graph() { return graph_; }
  Runtime& runtime() { return runtime_; }

  // Control. Where it cannot reach, nodes may still be added, and are lost.
  bool is_reachable() const { return block_ != &nowhere_; }
  const Block* block() const { return block_; }
  float frequency() const { return block_->frequency; }
  void Enter(Block* block);
  // Leaves the current block as it is, and returns it if it is reachable.
  Block* Leave();
  void End(Node* terminator);
  void Goto(Block* target);
  Fork Branch(Test test, float probability);
  // Without folding: both sides are there.
  Fork BranchAsIs(const Test& test, float probability);
  // Goes on where the reachable paths meet, and returns their value.
  Node* Join(std::span<const Path> paths);
  // A phi for the current block, or the values' common one.
  Node* Merge(std::span<Node* const> values);

  // Values.
  Node* Append(Node* node);
  Node* Append(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return Append(graph_.NewNode(op, type, inputs));
  }
  Node* Compute(Node* node);
  Node* Compute(Op op, Type type, std::initializer_list<Node*> inputs) {
    return Compute(graph_.NewNode(op, type, inputs));
  }
  Node* Narrow(Cell cell, Node* value);
  Node* Select(Test test, Node* if_true, Node* if_false);
  Node* BitOf(Test test) { return Select(test, graph_.Int(1), graph_.Int(0)); }
  Node* Constant(Value value);
  Node* Constant(ObjectHandle object) {
    return Constant(Value{Type::kRef, static_cast<int64_t>(object)});
  }
  Node* CallLeaf(Entry entry, Type type, std::span<Node* const> arguments);

  // Memory.
  Node* Load(const Access& access);
  void Store(const Access& access, Node* value);
  Node* Update(Op op, Type type, const Access& access,
               std::span<Node* const> operands);
  void Fence(FenceKind kind, Node* object = nullptr);

  // What is known of references.
  std::optional<bool> Decide(Test& test);
  Test NotNull(Node* object) {
    return {Condition::kNotEqual, object, graph_.Null()};
  }
  // Says of a new node that it is null or an instance of `klass`.
  Node* Typed(Node* node, ClassHandle klass);
  // `object`, with what follows from `test` being true of it.
  Node* Refine(const Test& test);
  // `value`, with all that the tests on every path to here have shown of it, in
  // whichever inlined method they were.
  Node* Sharpen(Node* value);
  // For a graph in which a loop may be entered in its middle.
  void StopSharpening() { is_sharpening_ = false; }
  Node* ClassOf(Node* object);
  // The class whose mirror this is, if that is known without a load; or null.
  Node* ClassBehind(Node* mirror);
  Node* LengthOf(Node* array);

  void Assume(Assumption assumption);
  template <typename Handle>
  void Assume(Assumption::Kind kind, Handle subject) {
    Assume({.kind = kind, .subject = static_cast<uintptr_t>(subject)});
  }

 private:
  Node* NewAccess(Op op, Type type, const Access& access,
                  std::span<Node* const> operands);
  std::optional<bool> DecideClassTest(Test& test);
  void CompareClassesForMirrors(Test& test);
  Node* NewRefinement(Node* object, uint32_t flags, ClassHandle klass);
  Node* MergeRefinements(Node* object, uint32_t flags, ClassHandle klass);

  Runtime& runtime_;
  Graph& graph_;
  std::vector<Assumption>& assumptions_;
  bool is_sharpening_;
  std::pmr::unordered_map<const Node*, ZoneVector<Node*>> refinements_;
  Block nowhere_;
  Block* block_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_BUILDER_BUILDER_H_
