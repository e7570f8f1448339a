// Which memory cells are known to hold which values, at one point in a method.

#ifndef TENON_JIT_PASSES_SCALAR_KNOWN_MEMORY_H_
#define TENON_JIT_PASSES_SCALAR_KNOWN_MEMORY_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Two typed accesses can touch the same cell only if they agree on its type,
// and are both to elements, or both to fields of one offset and name. Each type
// of element has an alias class, and offsets are hashed to the other ones
// of 64. Names are hashed to 16 tags. Raw memory may be any array of
// primitives.
struct Aliases {
  static constexpr int kTagCount = 16;

  bool Overlaps(Aliases other) const {
    return (classes & other.classes) != 0 && (tags & other.tags) != 0;
  }

  uint64_t classes = 0;
  uint16_t tags = UINT16_MAX;
};

inline constexpr Aliases kAllMemory = {UINT64_MAX};
inline constexpr Aliases kReferenceElements = {uint64_t{1}
                                               << static_cast<int>(Cell::kRef)};
inline constexpr Aliases kPrimitiveElements = {kReferenceElements.classes - 1};

// To a field or an element, as opposed to any bytes.
inline bool IsTypedAccess(const Node* access) {
  return (access->inputs[0]->type == Type::kRef || access->Has(kFinal)) &&
         (access->flags & (kUnsafe | kWeak)) == 0;
}

inline bool IsOrdinaryAccess(const Node* access) {
  return IsTypedAccess(access) && access->ordering == Ordering::kPlain;
}

inline bool IsRawAccess(const Node* node) {
  return IsAccess(node->op) && node->Has(kBulkData);
}

inline Aliases AliasesOf(const Node* access) {
  constexpr uint64_t kSpread = 13;
  constexpr uint64_t kCells = static_cast<uint64_t>(Cell::kRef) + 1;
  if (access->Has(kBulkData)) return kPrimitiveElements;
  const auto cell = static_cast<uint64_t>(access->cell);
  if (access->Has(kElement)) return {uint64_t{1} << cell};
  const uint64_t hash = access->As<uint64_t>() / 4 + cell * kSpread;
  Aliases field = {uint64_t{1} << (kCells + hash % (64 - kCells))};
  if (access->field_tag != 0) {
    field.tags = 1U << access->field_tag % Aliases::kTagCount;
  }
  return field;
}

// What must be loaded again after `node`. No pass moves a store past one that
// releases, or puts a load off, so that is in no pass's way.
inline Aliases InvalidatedBy(const Node* node) {
  if (node->Is(Op::kMonitorExit) || node->Has(kRecursive) ||
      node->Has(kReadsOnly)) {
    return {};
  }
  if (node->Is(Op::kCallLeaf)) {
    if (node->Has(kBulkData)) return kPrimitiveElements;
    if (node->Has(kElement)) return kReferenceElements;
  }
  if (node->Has(kClobbers) || Acquires(node->ordering)) return kAllMemory;
  if (node->Is(Op::kFence) && node->As<FenceKind>() >= FenceKind::kAcquire) {
    return kAllMemory;
  }
  if (!node->Is(Op::kStore)) return {};
  return IsTypedAccess(node) || IsRawAccess(node) ? AliasesOf(node)
                                                  : kAllMemory;
}

// All that some nodes invalidate.
class Effects {
 public:
  void Add(const Node* node) {
    const Aliases more = InvalidatedBy(node);
    if (more.classes == 0) return;
    for (int tag = 0; tag < Aliases::kTagCount; ++tag) {
      if ((more.tags >> tag & 1) != 0) classes_[tag] |= more.classes;
    }
  }
  void Add(const Effects& other) {
    std::ranges::transform(classes_, other.classes_, classes_.begin(),
                           std::bit_or());
  }

  bool Overlaps(Aliases aliases) const {
    for (uint32_t tags = aliases.tags; tags != 0; tags &= tags - 1) {
      if ((classes_[std::countr_zero(tags)] & aliases.classes) != 0) {
        return true;
      }
    }
    return false;
  }

 private:
  std::array<uint64_t, Aliases::kTagCount> classes_ = {};  // By tag.
};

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

  // Takes `Aliases` or `Effects`.
  void Forget(const auto& changed) {
    RemoveIf([&](Node* known) { return changed.Overlaps(AliasesOf(known)); });
  }

  void ForgetRawMemory() { RemoveIf(IsRawAccess); }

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
