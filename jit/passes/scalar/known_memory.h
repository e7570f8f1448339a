// Which memory cells are known to hold which values, at one point in a method.

#ifndef TENON_JIT_PASSES_SCALAR_KNOWN_MEMORY_H_
#define TENON_JIT_PASSES_SCALAR_KNOWN_MEMORY_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Two typed accesses can touch the same cell only if they agree on its type,
// and are both to elements or both to fields at one offset. Each type of
// element has an alias class, fields are hashed to the other ones of 64, and a
// set of classes is one word.
using AliasSet = uint64_t;

// To a field or an element, as opposed to any bytes.
inline bool IsTypedAccess(const Node* access) {
  return (access->inputs[0]->type == Type::kRef || access->Has(kFinal)) &&
         (access->flags & (kUnsafe | kWeak)) == 0;
}

inline bool IsOrdinaryAccess(const Node* access) {
  return IsTypedAccess(access) && access->ordering == Ordering::kPlain;
}

inline AliasSet AliasClassOf(const Node* access) {
  constexpr uint64_t kSpread = 13;
  constexpr uint64_t kCells = static_cast<uint64_t>(Cell::kRef) + 1;
  const auto cell = static_cast<uint64_t>(access->cell);
  if (access->Has(kElement)) return AliasSet{1} << cell;
  const uint64_t hash = access->As<uint64_t>() / 4 + cell * kSpread;
  return AliasSet{1} << (kCells + hash % (64 - kCells));
}

// What must be loaded again after `node`. No pass moves a store, or puts a load
// off, so one that releases is in no pass's way.
inline AliasSet InvalidatedBy(const Node* node) {
  constexpr AliasSet kAll = ~AliasSet{0};
  // Those of primitives come before it.
  constexpr AliasSet kReferenceElements = AliasSet{1}
                                          << static_cast<int>(Cell::kRef);
  if (node->Is(Op::kMonitorExit) || node->Has(kRecursive) ||
      node->Has(kReadsOnly)) {
    return 0;
  }
  if (node->Is(Op::kStore) || node->Is(Op::kCallLeaf)) {
    if (node->Has(kBulkData)) return kReferenceElements - 1;
    if (node->Is(Op::kCallLeaf) && node->Has(kElement)) {
      return kReferenceElements;
    }
  }
  if (node->Has(kClobbers) || Acquires(node->ordering)) return kAll;
  if (node->Is(Op::kFence)) {
    return node->As<FenceKind>() >= FenceKind::kAcquire ? kAll : 0;
  }
  if (node->Is(Op::kStore)) {
    return IsTypedAccess(node) ? AliasClassOf(node) : kAll;
  }
  return 0;
}

// Whether the node only lets this thread see what others have written. They do
// not write final fields.
inline bool OnlySynchronizes(const Node* node) {
  return node->Is(Op::kMonitorEnter) ||
         (node->Is(Op::kLoad) && Acquires(node->ordering));
}

// The most recent ordinary loads and stores whose cells are unchanged since.
class KnownMemory {
 public:
  // The value that `load` would give, or null.
  Node* Find(const Node* load) const {
    for (Node* access : accesses()) {
      if (access->cell == load->cell && access->imm == load->imm &&
          access->inputs[0] == load->inputs[0] &&
          access->Index() == load->Index()) {
        return access->Is(Op::kStore) ? access->inputs[2] : access;
      }
    }
    return nullptr;
  }

  void Remember(Node* access) {
    if (count_ == accesses_.size()) {
      std::shift_left(accesses_.begin(), accesses_.end(), 1);
      --count_;
    }
    accesses_[count_++] = access;
  }

  void Forget(AliasSet classes) {
    RemoveIf([&](Node* known) { return (AliasClassOf(known) & classes) != 0; });
  }

  void ForgetAllButFinals() {
    RemoveIf([](Node* known) { return !known->Has(kFinal); });
  }

  void IntersectWith(const KnownMemory& other) {
    RemoveIf([&](Node* known) {
      return std::ranges::count(other.accesses(), known) == 0;
    });
  }

 private:
  std::span<Node* const> accesses() const { return {accesses_.data(), count_}; }

  template <typename Predicate>
  void RemoveIf(Predicate predicate) {
    count_ -=
        std::ranges::remove_if(std::span(accesses_.data(), count_), predicate)
            .size();
  }

  std::array<Node*, 23> accesses_;
  size_t count_ = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_PASSES_SCALAR_KNOWN_MEMORY_H_
