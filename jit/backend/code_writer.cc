#include "jit/backend/code_writer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"

namespace tenon::jit {
namespace {

constexpr float kHotLoopFrequency = 4;

constexpr float kMinRepeatingFrequency = 0.2F;
constexpr size_t kMostRepeatedNodes = 5;
constexpr int kMostRepeats = 2;

// The interpreter may go on from a trap to calls that the code has left out,
// and leaves it to their callees to check the stack.
bool MayLeadToCall(const Node* node) {
  if (node->Is(Op::kCall)) return true;
  if (!node->Is(Op::kGuard) && !node->Is(Op::kDeoptimize)) return false;
  bool has_handler = false;
  for (const FrameState* s = node->state; s != nullptr; s = s->caller) {
    has_handler |= s->has_handler;
  }
  return has_handler || node->As<Trap>() != Trap::kCheck;
}

}  // namespace

CodeWriter::CodeWriter(const Plan& plan)
    : plan_(plan),
      allocation_(plan.allocation),
      frames_(plan),
      origins_(plan.result),
      labels_(
          plan.graph.zone().NewArray<CodeLabel>(plan.graph.blocks().size())),
      detours_(&plan.graph.zone()),
      landings_(&plan.graph.zone()) {}

// A method that leads to no other needs no check of the stack.
void CodeWriter::WriteMethod() {
  bool calls_java = false;
  ForEachNode(plan_.graph, [&](const Node* node) {
    calls_java = calls_java || MayLeadToCall(node);
  });
  WritePrologue(calls_java && !plan_.request.loop_entry);
  ZoneVector<const Block*> blocks(&plan_.graph.zone());
  for (const bool aside : {false, true}) {
    for (const Block* block : plan_.graph.blocks()) {
      if (block->is_aside == aside && !IsEmpty(block)) blocks.push_back(block);
    }
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    next_block_ = i + 1 < blocks.size() ? blocks[i + 1] : nullptr;
    WriteBlock(blocks[i]);
  }
  for (Detour* detour : detours_) {
    origins_.Note(WrittenSize(), detour->node->origin);
    WriteDetour(*detour);
  }
  origins_.Finish();
  for (const auto& [safepoint, block] : landings_) {
    plan_.result.safepoints[safepoint].landing_offset = LabelOf(block).offset;
  }
}

bool CodeWriter::IsEmpty(const Block* block) const {
  return block != plan_.graph.entry() && block->nodes.size() == 1 &&
         block->terminator()->Is(Op::kGoto) &&
         allocation_.EntryMoves(block).empty() &&
         allocation_.MovesBefore(block->terminator()).empty() &&
         allocation_.ExitMoves(block).empty();
}

// Every cycle has a poll or a test, so this ends.
const Block* CodeWriter::DestinationOf(const Block* block) const {
  while (IsEmpty(block)) block = block->successors[0];
  return block;
}

void CodeWriter::WriteBlock(const Block* block) {
  BeginBlock(labels_[block->id],
             block->IsLoopHeader() && block->frequency >= kHotLoopFrequency);
  WriteBody(block, kMostRepeats);
}

// A taken jump costs more than a few instructions. Every value is in the same
// place on each way into a block, so its code can simply be written again.
bool CodeWriter::IsWorthRepeating(const Block* from) const {
  const Block* to = DestinationOf(from->successors[0]);
  const bool jumps_after_poll = from->nodes.size() > 1 &&
                                from->nodes.end()[-2]->Is(Op::kPoll) &&
                                allocation_.ExitMoves(from).empty();
  return !plan_.request.IsTemporary() && to != next_block_ && !from->is_aside &&
         !to->is_aside && !jumps_after_poll &&
         from->frequency >= kMinRepeatingFrequency &&
         to->nodes.size() <= kMostRepeatedNodes &&
         std::ranges::all_of(to->nodes, [](const Node* node) {
           return node->Has(kPure) || node->Is(Op::kPoll) ||
                  node->Is(Op::kGoto) || node->Is(Op::kIf) ||
                  node->Is(Op::kReturn) || node->Is(Op::kCopy);
         });
}

void CodeWriter::WriteBody(const Block* block, int repeats) {
  // The block before may be from anywhere.
  const auto known = std::ranges::find_if(
      block->nodes, [](const Node* node) { return node->origin != nullptr; });
  if (known != block->nodes.end()) {
    origins_.Note(WrittenSize(), (*known)->origin);
  }
  WriteMoves(allocation_.EntryMoves(block));
  for (size_t i = 0; const Node* node : block->nodes) {
    origins_.Note(WrittenSize(), node->origin);
    WriteMoves(allocation_.MovesBefore(node));
    if (node->Is(Op::kGoto) && repeats > 0 && IsWorthRepeating(block)) {
      WriteMoves(allocation_.ExitMoves(block));
      return WriteBody(DestinationOf(block->successors[0]), repeats - 1);
    }
    const Node* next = ++i < block->nodes.size() ? block->nodes[i] : nullptr;
    if (next != nullptr && folded_ == nullptr &&
        std::ranges::count(next->inputs, node) == 1 &&
        allocation_.IsLastReadBy(node, next) &&
        allocation_.MovesBefore(next).empty() && CanFold(node, next)) {
      folded_ = node;
    } else {
      WriteNode(node);
      folded_ = nullptr;
    }
  }
}

Detour& CodeWriter::NewDetour(const Node* node) {
  return *detours_.emplace_back(plan_.graph.zone().New<Detour>(Detour{node}));
}

Detour& CodeWriter::DetourOfTrap(const Node* node) {
  const uint32_t record = frames_.DescribeTrap(node);
  // A record does not say which registers the vectors are saved from.
  if (last_trap_ == nullptr || last_trap_->record != record ||
      plan_.graph.has_lasting_vectors()) {
    last_trap_ = &NewDetour(node);
    last_trap_->record = record;
  }
  return *last_trap_;
}

void CodeWriter::RecordCall(const Node* node, uint32_t offset,
                            RegisterSet pushed) {
  const Block* block = node->block;
  if (block->terminator()->Is(Op::kCatch) && block->nodes.end()[-2] == node) {
    landings_.emplace_back(plan_.result.safepoints.size(),
                           block->successors[1]);
  }
  plan_.result.safepoints.push_back(
      {offset, frames_.Describe(node, pushed), 0});
}

}  // namespace tenon::jit
