#include "classfile/liveness.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/variables.h"

namespace tenon::classfile {
namespace {

// Turns what is live after an instruction into what is live before it.
void ApplyBackwards(Instruction instruction, std::span<uint64_t> live) {
  const std::optional<LocalAccess> access = instruction.local_access();
  if (!access) return;
  for (int i = 0; i < SlotCount(access->type); ++i) {
    const uint32_t local = access->index + i;
    const uint64_t bit = uint64_t{1} << (local % 64);
    if (access->kind == LocalAccess::Kind::kStore) {
      live[local / 64] &= ~bit;
    } else {
      live[local / 64] |= bit;
    }
  }
}

}  // namespace

Liveness::Liveness(const Code& code, const Variables* kept)
    : words_((code.max_locals + 63U) / 64), row_of_bci_(code.bytecode.size()) {
  std::vector<uint16_t> starts;
  std::vector<uint32_t> return_points;
  for (const Instruction instruction : Instructions(code.bytecode)) {
    row_of_bci_[instruction.bci()] = static_cast<uint16_t>(starts.size());
    starts.push_back(static_cast<uint16_t>(instruction.bci()));
    if (instruction.IsJsr()) return_points.push_back(instruction.next_bci());
  }
  bits_.resize(starts.size() * words_);

  std::vector<ExceptionHandler> by_end;
  for (const ExceptionHandler handler : code.exception_table) {
    by_end.push_back(handler);
  }
  std::ranges::sort(by_end, std::greater(), &ExceptionHandler::end_bci);

  std::vector<uint64_t> live(words_);
  // Sweep backwards. Another sweep is needed only if a row changes after an
  // instruction at or beyond it has read it.
  std::vector<bool> is_read_early(starts.size());
  for (bool again = words_ != 0; again;) {
    again = false;
    std::vector<ExceptionHandler> covering;
    auto next = by_end.begin();
    for (size_t row = starts.size(); row-- > 0;) {
      const Instruction instruction(code.bytecode, starts[row]);
      const auto flows_to = [&](uint32_t bci) {
        // Unreachable code may run off the end.
        if (bci >= code.bytecode.size()) return;
        if (bci <= instruction.bci()) is_read_early[row_of_bci_[bci]] = true;
        const std::span<const uint64_t> successor = LiveBefore(bci);
        for (size_t i = 0; i < words_; ++i) live[i] |= successor[i];
      };
      std::ranges::fill(live, 0);
      if (instruction.FallsThrough()) flows_to(instruction.next_bci());
      instruction.ForEachTarget(flows_to);
      if (instruction.opcode() == Opcode::kRet) {
        for (const uint32_t bci : return_points) flows_to(bci);
      }
      ApplyBackwards(instruction, live);
      if (kept != nullptr) kept->AddVisible(instruction.bci(), live);
      for (; next != by_end.end() && next->end_bci > instruction.bci();
           ++next) {
        covering.push_back(*next);
      }
      std::erase_if(covering, [&](ExceptionHandler handler) {
        return !handler.Covers(instruction.bci());
      });
      for (const ExceptionHandler handler : covering) {
        flows_to(handler.handler_bci);
      }
      for (size_t i = 0; i < words_; ++i) {
        uint64_t& word = bits_[row * words_ + i];
        again |= word != live[i] && is_read_early[row];
        word = live[i];
      }
    }
  }
}

}  // namespace tenon::classfile
