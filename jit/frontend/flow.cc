#include "jit/frontend/flow.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "jit/ir/bit_set.h"
#include "jit/ir/graph.h"
#include "jit/runtime.h"

namespace tenon::jit {
namespace {

using classfile::Instruction;
using classfile::LocalAccess;
using classfile::Opcode;

constexpr uint32_t kMaxSubroutineDepth = 4;
constexpr size_t kMaxBlocks = 20000;
constexpr float kMaxIterations = 2000;

bool SameChain(const Subroutine* a, const Subroutine* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->return_bci == b->return_bci && SameChain(a->caller, b->caller);
}

// Calls `visit(LocalAccess)` in order until it returns false.
template <typename Visit>
bool ForEachLocalAccess(const classfile::Code& code, const FlowBlock* block,
                        Visit visit) {
  for (Instruction at(code.bytecode, block->bci); at.bci() < block->end_bci;
       at = at.Next()) {
    const std::optional<LocalAccess> access = at.local_access();
    if (access && !visit(*access)) return false;
  }
  return true;
}

}  // namespace

FlowBlock* FlowBlock::Successor(uint32_t target_bci) const {
  return std::ranges::find(successors, target_bci,
                           [](const Edge& edge) { return edge.target->bci; })
      ->target;
}

Flow::Flow(Zone& zone, const Profile& profile, const classfile::Code& code,
           uint32_t entry_bci, std::optional<classfile::Variables> kept)
    : zone_(zone),
      code_(code),
      kept_(std::move(kept)),
      liveness_(code, kept_ ? &*kept_ : nullptr),
      handlers_(code),
      leaders_(zone, code.bytecode.size() + 1),
      by_bci_(zone.NewArray<FlowBlock*>(code.bytecode.size())),
      blocks_(&zone) {
  FindLeaders();
  Discover(entry_bci, profile);
  if (!is_regular_) return;
  for (FlowBlock* block : blocks_ | std::views::reverse) {
    block->is_loop_header = std::ranges::any_of(
        block->predecessors,
        [&](const FlowBlock* from) { return from->index >= block->index; });
    if (block->is_loop_header) AnalyzeLoop(block);
  }
}

void Flow::FindLeaders() {
  for (const Instruction at : classfile::Instructions(code_.bytecode)) {
    at.ForEachTarget([&](uint32_t target) { leaders_.Add(target); });
    if (at.IsConditionalBranch() || !at.FallsThrough()) {
      leaders_.Add(at.next_bci());
    }
  }
  // So a handler covers all of a block or none of it.
  for (const classfile::ExceptionHandler handler : code_.exception_table) {
    leaders_.Add(handler.start_bci);
    leaders_.Add(handler.end_bci);
    leaders_.Add(handler.handler_bci);
  }
  leaders_.Add(code_.bytecode.size());
}

FlowBlock* Flow::BlockAt(uint32_t bci, const Subroutine* subroutine) {
  for (FlowBlock* copy = by_bci_[bci]; copy != nullptr;
       copy = copy->next_copy) {
    if (SameChain(copy->subroutine, subroutine)) return copy;
  }
  auto* block = zone_.New<FlowBlock>(&zone_);
  block->bci = bci;
  block->subroutine = subroutine;
  block->next_copy = std::exchange(by_bci_[bci], block);
  return block;
}

void Flow::Link(FlowBlock* from, uint32_t bci, const Subroutine* subroutine,
                float probability) {
  FlowBlock* to = BlockAt(bci, subroutine);
  from->successors.push_back({to, probability});
  to->predecessors.push_back(from);
}

void Flow::LinkSwitch(FlowBlock* block, Instruction last,
                      const Profile& profile) {
  float total = 0;
  const EdgeCounts* counts = profile.OfSwitch(zone_, last).data();
  last.ForEachTarget([&](uint32_t target) {
    const float weight = counts++->Probability();
    total += weight;
    Link(block, target, block->subroutine, weight);
  });
  for (FlowBlock::Edge& edge : block->successors) edge.probability /= total;
}

void Flow::LinkSuccessors(FlowBlock* block, const Profile& profile) {
  Instruction last(code_.bytecode, block->bci);
  while (!leaders_.Contains(last.next_bci())) last = last.Next();
  block->end_bci = last.next_bci();
  const Subroutine* inside = block->subroutine;
  if (last.IsConditionalBranch()) {
    const EdgeCounts counts = profile.OfBranch(last, last.branch_target());
    const float taken = counts.Probability();
    block->branch_count = counts.count + counts.others;
    Link(block, last.next_bci(), inside, 1 - taken);
    Link(block, last.branch_target(), inside, taken);
  } else if (last.IsGoto()) {
    Link(block, last.branch_target(), inside, 1);
  } else if (last.IsSwitch()) {
    LinkSwitch(block, last, profile);
  } else if (last.IsJsr()) {
    const uint32_t depth = inside == nullptr ? 1 : inside->depth + 1;
    is_regular_ &= depth <= kMaxSubroutineDepth;
    Link(block, last.branch_target(),
         zone_.New<Subroutine>(Subroutine{inside, last.next_bci(), depth}), 1);
  } else if (last.opcode() == Opcode::kRet) {
    is_regular_ &= inside != nullptr;
    if (inside != nullptr) Link(block, inside->return_bci, inside->caller, 1);
  } else if (last.FallsThrough()) {
    Link(block, last.next_bci(), inside, 1);
  }
  for (const classfile::ExceptionHandler handler : handlers_.At(block->bci)) {
    // A handler that also covers a subroutine's jsr lies outside the
    // subroutine.
    const Subroutine* around = inside;
    while (around != nullptr && handler.Covers(around->return_bci - 1)) {
      around = around->caller;
    }
    Link(block, handler.handler_bci, around, 0);
  }
}

void Flow::Discover(uint32_t entry_bci, const Profile& profile) {
  // Each block on the path, and how many of its successors are left to visit.
  ZoneVector<std::pair<FlowBlock*, size_t>> path(&zone_);
  const auto enter = [&](FlowBlock* block) {
    LinkSuccessors(block, profile);
    path.emplace_back(block, block->successors.size());
    is_regular_ &= blocks_.size() < kMaxBlocks;
  };
  for (enter(BlockAt(entry_bci, nullptr)); !path.empty() && is_regular_;) {
    auto& [block, left] = path.back();
    if (left == 0) {
      blocks_.push_back(block);
      path.pop_back();
    } else if (FlowBlock* next = block->successors[--left].target;
               next->end_bci == 0) {
      enter(next);
    }
  }
  std::ranges::reverse(blocks_);
  for (uint32_t index = 0; FlowBlock* block : blocks_) block->index = index++;
}

// Inner loops have been analysed already.
void Flow::AnalyzeLoop(FlowBlock* header) {
  ZoneVector<FlowBlock*> body(1, header, &zone_);
  header->analyzed_loop = header;
  bool has_side_entry = false;
  ZoneVector<FlowBlock*> work(&zone_);
  for (FlowBlock* from : header->predecessors) {
    if (from->index > header->index) work.push_back(from);
  }
  while (!work.empty()) {
    FlowBlock* block = work.back();
    work.pop_back();
    has_side_entry |= block->index < header->index;
    if (block->index < header->index || block->analyzed_loop == header) {
      continue;
    }
    block->analyzed_loop = header;
    block->visits = 0;
    body.push_back(block);
    work.insert(work.end(), block->predecessors.begin(),
                block->predecessors.end());
  }

  has_side_entries_ |= has_side_entry;
  BitSet& changed = header->changed_locals = BitSet(zone_, code_.max_locals);
  for (uint32_t i = 0; has_side_entry && i < code_.max_locals; ++i) {
    changed.Add(i);
  }
  // Follows one visit to the header, to see how much of it comes back.
  std::ranges::sort(body, {}, &FlowBlock::index);
  header->visits = 1;
  float returning = 0;
  std::optional<uint64_t> branch_count;
  for (const FlowBlock* block : body) {
    branch_count = std::max(branch_count, block->branch_count);
    ForEachLocalAccess(code_, block, [&](LocalAccess access) {
      if (access.kind != LocalAccess::Kind::kLoad) changed.Add(access.index);
      return true;
    });
    for (const auto& [target, probability] : block->successors) {
      const float share = block->visits * block->iterations * probability;
      (target == header ? returning : target->visits) += share;
    }
  }
  header->has_run = branch_count != 0U;
  header->iterations = 1 / std::max(1 - returning, 1 / kMaxIterations);
}

Type Flow::TypeAtEntry(uint32_t local) const {
  if (kept_) {
    const classfile::BasicType kept =
        kept_->TypeAt(blocks_.front()->bci, local);
    if (kept != classfile::BasicType::kVoid) return TypeOf(kept);
  }
  BitSet seen(zone_, blocks_.size());
  ZoneVector<const FlowBlock*> work(1, blocks_.front(), &zone_);
  Type type = Type::kVoid;
  while (!work.empty() && type == Type::kVoid) {
    const FlowBlock* block = work.back();
    work.pop_back();
    if (seen.Contains(block->index) || !liveness_.IsLive(block->bci, local)) {
      continue;
    }
    seen.Add(block->index);
    const bool untouched =
        ForEachLocalAccess(code_, block, [&](LocalAccess access) {
          if (access.index == local &&
              access.kind != LocalAccess::Kind::kStore) {
            type = TypeOf(access.type);
          }
          return local - access.index >=
                 static_cast<uint32_t>(classfile::SlotCount(access.type));
        });
    for (const auto& [target, probability] : block->successors) {
      if (untouched || probability == 0) work.push_back(target);
    }
  }
  return type;
}

}  // namespace tenon::jit
