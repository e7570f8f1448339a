// Copies blocks, for the passes that give some paths code of their own.
//
// A copy's nodes still use the originals' values, and so does all the code
// after it. In the end each value that has been copied is treated as a variable
// which the original and each copy assign: every use gets the assignment that
// reaches it, through new phis where several do.

#ifndef TENON_JIT_PASSES_SCALAR_DUPLICATOR_H_
#define TENON_JIT_PASSES_SCALAR_DUPLICATOR_H_

#include <cstddef>
#include <functional>
#include <span>
#include <unordered_map>
#include <utility>

#include "jit/ir/graph.h"

namespace tenon::jit {

class Duplicator {
 public:
  explicit Duplicator(Graph& graph)
      : graph_(graph), copies_(&graph.zone()), values_(&graph.zone()) {}

  // The copy has no edges, and its phis have no inputs.
  Block* Copy(const Block* original, float frequency);
  // The same without any node but the phis. They are assigned there, so what
  // comes after the copy no longer finds their earlier values.
  Block* CopyPhis(const Block* original, float frequency);

  // Adds an edge, through blocks that keep it and the others from being
  // critical. A phi of `to` gets what the same phi of `model` has for that
  // block's edge number `edge`.
  void Link(Block* from, Block* to, float frequency, const Block* model,
            size_t edge);

  // The copy of a loop's body, which nothing leads to yet.
  struct Iteration {
    Block* header;
    // The copy of each block that goes back to the header, by the index of that
    // edge. They lead nowhere yet.
    std::span<Block*> latches;
  };
  // `body` begins with the header. The ways out lead where the originals do.
  Iteration CopyIteration(std::span<Block* const> body, float share);

  // Returns whether anything was copied. Then every use has been mended, and
  // the control flow analysed again.
  bool Finish();

 private:
  class Mender;

  // A node and a block, or two blocks.
  using Key = std::pair<const void*, const Block*>;
  struct KeyHash {
    size_t operator()(const Key& key) const {
      const std::hash<const void*> hash;
      return hash(key.first) * 31 + hash(key.second);
    }
  };

  void CopyNodes(std::span<Node* const> nodes, Block* copy);

  Graph& graph_;
  std::pmr::unordered_map<const Block*, ZoneVector<Block*>> copies_;
  // What an original is in a copy of its block, or where several of those meet.
  std::pmr::unordered_map<Key, Node*, KeyHash> values_;
};

// Whether the block's code may be there twice. A landing is for one call, and
// the passes over locks want each taken in one place.
bool CanDuplicate(const Block* block);

// The number of its nodes that come to instructions.
size_t CostOf(const Block* block);

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_SCALAR_DUPLICATOR_H_
