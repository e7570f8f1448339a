// What the parts of lowering share. Each appends its nodes to the current
// block.

#ifndef TENON_JIT_LOWERING_REWRITER_H_
#define TENON_JIT_LOWERING_REWRITER_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "jit/builder/builder.h"
#include "jit/ir/graph.h"
#include "jit/ir/simplify.h"
#include "jit/request.h"
#include "jit/runtime.h"

namespace tenon::jit::lowering {

// The share of executions that take a slow path.
inline constexpr float kSeldom = 0.001F;

// The objects whose classes have been loaded lately, on every path to a place.
// A few serve: each takes a register.
class LoadedClasses {
 public:
  struct Entry {
    friend bool operator==(const Entry&, const Entry&) = default;

    const Node* object = nullptr;
    Node* index = nullptr;
    Node* klass = nullptr;
  };

  // The object's entry, which may be new and empty.
  Entry& Of(const Node* object);
  void IntersectWith(const LoadedClasses& other);

 private:
  std::array<Entry, 2> entries_;  // The newest first.
};

class Rewriter : public Builder {
 public:
  Rewriter(Runtime& runtime, Graph& graph)
      : Builder(runtime, graph, no_assumptions_), layout(runtime.layout()) {}

  Node* LoadFromThread(int32_t offset) {
    return Load({Cell::kLong, graph().Thread(), offset});
  }
  Node* IndexOfClassOf(Node* object);
  Node* LoadClassOf(Node* object);

  // Goes on where `test` fails, and returns the slow path on which it holds.
  Block* StepAsideIf(const Test& test);
  // Goes on where the paths meet, which is a slow path too.
  void JoinAside(std::initializer_list<Block*> blocks);

  Node* CallStub(Entry entry, Type type, std::initializer_list<Node*> inputs);
  // `state` is null for a leaf.
  Node* CallAside(Entry entry, Type type, std::span<Node* const> inputs,
                  FrameState* state);

  const Layout& layout;
  LoadedClasses loaded_classes;

 private:
  std::vector<Assumption> no_assumptions_;
};

// class_tests.cc. It appends `node`, or what stands for it. If that is a
// branch, `successors` are where it has to lead.
void LowerClassTest(Rewriter& rewriter, Node* node,
                    std::span<Block* const> successors);
// dispatch.cc
Node* LowerSelection(Rewriter& rewriter, const Node* node);
// allocation.cc
Node* LowerAllocation(Rewriter& rewriter, const Node* node);
// vector_boxes.cc
Node* LowerVectorBox(Rewriter& rewriter, const Node* box);
Node* LowerUnbox(Rewriter& rewriter, const Node* node);
// locks.cc
void LowerMonitorEnter(Rewriter& rewriter, const Node* node);
void LowerMonitorExit(Rewriter& rewriter, const Node* node);
Node* LoadNewestLock(Rewriter& rewriter);

}  // namespace tenon::jit::lowering

#endif  // TENON_JIT_LOWERING_REWRITER_H_
