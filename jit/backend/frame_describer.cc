#include "jit/backend/frame_describer.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "jit/backend/data_table.h"
#include "jit/code/frame_record.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/allocation.h"
#include "jit/regalloc/location.h"

namespace tenon::jit {
namespace {

bool IsTrap(const Node* node) {
  return node->Is(Op::kGuard) || node->Is(Op::kDeoptimize) || node->MayFault();
}

Trap TrapOf(const Node* node) {
  if (node->MayFault()) return Trap::kFault;
  return IsTrap(node) ? node->As<Trap>() : Trap::kException;
}

}  // namespace

uint32_t FrameDescriber::WordOfRegister(int reg, RegisterSet pushed) const {
  return frame_words_ + std::popcount(pushed & (SetOf(reg) - 1));
}

Source FrameDescriber::SourceOf(const Node* node, const Node* value,
                                RegisterSet pushed) {
  if (value->Is(Op::kVirtual)) {
    const std::span<const VirtualObject> all = node->state->virtuals->objects;
    const auto object = std::ranges::find(all, value, &VirtualObject::name);
    return {Source::Kind::kVirtual,
            static_cast<uint32_t>(object - all.begin())};
  }
  if (value->IsConstant() && value->As<uint64_t>() <= Source::kMaxIndex) {
    return {Source::Kind::kSmallConstant, value->As<uint32_t>()};
  }
  if (value->Has(kFloating)) {
    return {Source::Kind::kDatum, WordOf(plan_.result.data, value)};
  }
  // The code has put it there by the time that anyone looks.
  if (value->IsVector()) {
    const int32_t offset =
        OffsetOfWord(WordOfSlot(plan_.allocation.SlotOf(value).slot()));
    return {Source::Kind::kLane, static_cast<uint32_t>(-offset)};
  }
  const Location location = plan_.allocation.During(node, value);
  return {IsWide(value->type) || value->type == Type::kRef
              ? Source::Kind::kFrameWord
              : Source::Kind::kHalfFrameWord,
          location.is_slot() ? WordOfSlot(location.slot())
                             : WordOfRegister(location.reg(), pushed)};
}

// A trap's frame is gone before the next safepoint, unless objects or an error
// have to be allocated for it. Even then only what its state refers to is still
// needed.
uint32_t FrameDescriber::Describe(const Node* node, RegisterSet pushed) {
  reference_words_.clear();
  if (!IsTrap(node)) {
    const LiveValues& live = plan_.allocation.LiveDuring(node);
    for (const uint32_t slot : live.reference_slots) {
      reference_words_.push_back(WordOfSlot(slot));
    }
    ForEachRegister(live.reference_registers, [&](int reg) {
      reference_words_.push_back(WordOfRegister(reg, pushed));
    });
  } else if (node->state->virtuals != nullptr || node->MayFault()) {
    ForEachStateValue(node, plan_.graph.NewVisit(), [&](const Node* value) {
      if (value->type != Type::kRef || value->Has(kFloating)) return;
      const uint32_t word = SourceOf(node, value, pushed).index;
      if (std::ranges::count(reference_words_, word) == 0) {
        reference_words_.push_back(word);
      }
    });
  }
  last_record_ = WriteFrameRecord(
      plan_.result, last_record_, reference_words_, TrapOf(node), node->state,
      [&](const Node* value) { return SourceOf(node, value, pushed); });
  return last_record_;
}

}  // namespace tenon::jit
