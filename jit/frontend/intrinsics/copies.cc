// Most copies are of a few bytes, and cost less than the call that would make
// them. Those go in line, as a fixed number of pieces that may overlap. All the
// pieces are read before any is written. Probes count which sizes each copy
// has, so that it gets code for those alone.

#include "jit/frontend/intrinsics/copies.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "jit/builder/builder.h"
#include "jit/frontend/intrinsics/call.h"
#include "jit/ir/graph.h"

namespace tenon::jit::intrinsics {
namespace {

// Copies of `least` to `most` bytes. No piece may split an element.
struct SizeClass {
  Cell piece;
  int64_t least;
  int64_t most;
};

// A class is worth its code if it has this share of the copies.
constexpr float kWorthwhileShare = 0.1F;
constexpr int64_t kMostConstantBytes = 16;

class Copy {
 public:
  Copy(Call& call, Cell cell, Run from, Run to, Node* count)
      : call_(call),
        builder_(call.builder),
        graph_(call.graph),
        cell_(cell),
        from_{from.array, OffsetOf(from.index)},
        to_{to.array, OffsetOf(to.index)},
        size_(InBytes(count)) {}

  void Write() {
    if (cell_ == Cell::kRef) return CallLeaf();
    if (!size_->IsConstant()) return CopyBySize();
    if (size_->imm > kMostConstantBytes) return CallLeaf();
    if (size_->imm > 0) CopyConstantSize(size_->imm);
  }

 private:
  Node* Compute(Op op, Node* a, Node* b) {
    return builder_.Compute(op, Type::kLong, {a, b});
  }
  Node* InBytes(Node* elements) {
    return Compute(Op::kShl,
                   builder_.Compute(Op::kConvert, Type::kLong, {elements}),
                   graph_.Int(graph_.SizeShift(cell_)));
  }
  Node* OffsetOf(Node* index) {
    return Compute(Op::kAdd, InBytes(index),
                   graph_.Long(graph_.FirstElementOffset(cell_)));
  }

  void CallLeaf() {
    const bool are_references = cell_ == Cell::kRef;
    const Entry entry = are_references       ? Entry::kCopyReferences
                        : SizeOf(cell_) == 8 ? Entry::kCopyMemory
                                             : Entry::kCopyBytes;
    builder_
        .CallLeaf(
            entry, Type::kVoid,
            std::array{from_.array, from_.index, to_.array, to_.index, size_})
        ->flags |= are_references ? kElement : kBulkData;
  }

  void CopyConstantSize(uint64_t size) {
    const uint64_t step = std::min<uint64_t>(std::bit_floor(size), 8);
    constexpr Cell kCells[] = {Cell::kByte, Cell::kChar, Cell::kInt,
                               Cell::kLong};
    const auto piece = [&](Run run, uint64_t offset) {
      return Access{kCells[std::countr_zero(step)], run.array,
                    static_cast<int64_t>(offset), kUnsafe | kBulkData,
                    run.index};
    };
    Node* first = builder_.Load(piece(from_, 0));
    if (size > step) {
      builder_.Store(piece(to_, size - step),
                     builder_.Load(piece(from_, size - step)));
    }
    builder_.Store(piece(to_, 0), first);
  }

  void CopyBySize() {
    constexpr SizeClass kClasses[] = {
        {Cell::kByte, 1, 3}, {Cell::kInt, 4, 16}, {Cell::kLong, 17, 32}};
    ZoneVector<Path> paths(&graph_.zone());
    float left = 1;
    uint32_t outcome = 0;
    for (SizeClass sizes : kClasses) {
      if (SizeOf(cell_) == 8 && sizes.piece == Cell::kLong) sizes.least = 8;
      const float share = call_.request.probes != nullptr
                              ? kWorthwhileShare
                              : call_.ShareOfOutcome(outcome).value_or(0);
      if (share >= kWorthwhileShare && SizeOf(sizes.piece) >= SizeOf(cell_)) {
        const Fork fork =
            builder_.Branch({Condition::kBelowOrEqual,
                             Compute(Op::kSub, size_, graph_.Long(sizes.least)),
                             graph_.Long(sizes.most - sizes.least)},
                            std::min(share / std::max(left, share), 0.999F));
        builder_.Enter(fork.if_true);
        call_.CountOutcome(outcome);
        CopyInPieces(sizes.piece);
        paths.push_back({builder_.Leave()});
        builder_.Enter(fork.if_false);
        left -= share;
      }
      ++outcome;
    }
    call_.CountOutcome(outcome);
    CallLeaf();
    paths.push_back({builder_.Leave()});
    builder_.Join(paths);
  }

  // The first piece, the last, and those that lie a step inside them. The step
  // is half the size, rounded down to whole pieces.
  void CopyInPieces(Cell piece) {
    struct Place {
      Node* index;
      int64_t offset;
    };
    const int64_t width = SizeOf(piece);
    Node* step =
        Compute(Op::kAnd, Compute(Op::kUnsignedShr, size_, graph_.Int(1)),
                graph_.Long(-width));
    ZoneVector<Place> places({{graph_.Long(0), 0}, {size_, -width}, {step, 0}},
                             &graph_.zone());
    if (width > 1) places.push_back({Compute(Op::kSub, size_, step), -width});

    // An array that is allocated late must not find the other's address live.
    ZoneVector<Node*> values(&graph_.zone());
    Node* source = AddressOf(from_);
    for (const auto [index, offset] : places) {
      values.push_back(
          builder_.Load({piece, source, offset, kUnsafe | kBulkData, index}));
    }
    Node* target = AddressOf(to_);
    for (size_t i = 0; const auto [index, offset] : places) {
      builder_.Store({piece, target, offset, kUnsafe | kBulkData, index},
                     values[i++]);
    }
  }

  Node* AddressOf(Run run) {
    Node* address =
        builder_.Append(Op::kAddressOf, Type::kLong, {run.array, run.index});
    address->flags = kUnsafe;
    return address;
  }

  Call& call_;
  Builder& builder_;
  Graph& graph_;
  const Cell cell_;
  // Their indices count bytes from the start of the array.
  const Run from_;
  const Run to_;
  Node* const size_;  // In bytes.
};

}  // namespace

void CopyUnchecked(Call& call, Cell cell, Run from, Run to, Node* count) {
  Copy(call, cell, from, to, count).Write();
}

}  // namespace tenon::jit::intrinsics
