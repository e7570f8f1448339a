// Verification by type inference (JVMS 4.10.2).
//
// A subroutine is analysed once for each way of calling it: frames are merged
// only if they hold the same return addresses. A ret then simply goes back to
// the jsr that its address names, with the caller's locals intact. ReferenceMap
// divides frames in the same way, which is why it can describe whatever passes
// here. Dead locals are dropped before merging, so no class is loaded for them.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "classfile/liveness.h"
#include "classfile/verifier/passes.h"

namespace tenon::classfile::verifier {
namespace {

// Nested subroutines can multiply frames without end. No compiler's come near.
constexpr size_t kMostFramesAtOnePoint = 1024;

bool HaveSameReturnAddresses(std::span<const Type> a, std::span<const Type> b) {
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
    const Type x = i < a.size() ? a[i] : kTop;
    const Type y = i < b.size() ? b[i] : kTop;
    if ((x.is(Type::Kind::kReturnAddress) ||
         y.is(Type::Kind::kReturnAddress)) &&
        x != y) {
      return false;
    }
  }
  return true;
}

class TypeInferrer {
 public:
  explicit TypeInferrer(Machine& machine)
      : machine_(machine),
        code_(machine.code()),
        frame_(machine.frame()),
        liveness_(code_),
        point_of_bci_(code_.bytecode.size(), kNoPoint) {
    AddPoint(0);
    for (const ExceptionHandler handler : code_.exception_table) {
      AddPoint(handler.handler_bci);
    }
    for (const Instruction instruction : Instructions(code_.bytecode)) {
      instruction.ForEachTarget([this](uint32_t bci) { AddPoint(bci); });
      if (instruction.IsJsr()) {
        AddPoint(instruction.bci());
        if (instruction.next_bci() < code_.bytecode.size()) {
          AddPoint(instruction.next_bci());
        }
      }
    }
  }

  void Run() {
    FlowTo(0, frame_.stack);
    while (!worklist_.empty() && machine_.ok()) {
      const auto [bci, index] = worklist_.back();
      worklist_.pop_back();
      Point& point = PointAt(bci);
      point.variants[index].is_queued = false;
      frame_ = point.variants[index].frame;
      subroutines_ = point.subroutines;
      ExecuteBlock(Instruction(code_.bytecode, bci));
    }
  }

 private:
  static constexpr uint16_t kNoPoint = UINT16_MAX;

  using Subroutines = std::vector<uint32_t>;  // By their first instructions.

  struct Variant {
    Frame frame;
    bool is_queued = false;
  };
  // Where paths may meet.
  struct Point {
    std::vector<Variant> variants;
    Subroutines subroutines;  // Those that every path to here is within.
  };

  void AddPoint(uint32_t bci) {
    if (point_of_bci_[bci] != kNoPoint) return;
    point_of_bci_[bci] = static_cast<uint16_t>(points_.size());
    points_.emplace_back();
  }
  Point& PointAt(uint32_t bci) { return points_[point_of_bci_[bci]]; }

  void ExecuteBlock(Instruction instruction) {
    for (bool is_first = true;; is_first = false) {
      const uint32_t bci = instruction.bci();
      machine_.set_bci(bci);
      FlowToHandlers(bci, machine_.TakeLocalsChanged() || is_first);
      machine_.Execute(instruction);
      if (!machine_.ok()) return;
      // As in type checking, a failed constructor leaves its object unusable.
      if (instruction.opcode() == Opcode::kInvokespecial &&
          machine_.locals_changed()) {
        FlowToHandlers(bci, true);
      }
      if (instruction.IsJsr()) return CallSubroutine(instruction);
      if (const std::optional access = instruction.local_access();
          access && access->kind == LocalAccess::Kind::kRet) {
        return ReturnFromSubroutine(frame_.local(access->index));
      }
      instruction.ForEachTarget(
          [this](uint32_t target) { FlowTo(target, frame_.stack); });
      if (!instruction.FallsThrough()) return;
      instruction = instruction.Next();
      if (instruction.bci() == code_.bytecode.size() ||
          point_of_bci_[instruction.bci()] != kNoPoint) {
        return FlowTo(instruction.bci(), frame_.stack);
      }
    }
  }

  void CallSubroutine(Instruction jsr) {
    if (IsWithin(jsr.branch_target())) {
      return machine_.Fail("Recursive call to jsr entry");
    }
    // What holds at the jsr holds after it, whether or not the ret runs again.
    if (jsr.next_bci() < code_.bytecode.size()) {
      MergeSubroutines(jsr.next_bci());
    }
    subroutines_.push_back(jsr.branch_target());
    FlowTo(jsr.branch_target(), frame_.stack);
  }

  void ReturnFromSubroutine(Type address) {
    const Instruction jsr(code_.bytecode, address.bci());
    if (!IsWithin(jsr.branch_target())) {
      return machine_.Fail("Illegal return from subroutine");
    }
    subroutines_ = PointAt(jsr.bci()).subroutines;
    FlowTo(jsr.next_bci(), frame_.stack);
  }

  bool IsWithin(uint32_t subroutine) const {
    return std::ranges::find(subroutines_, subroutine) != subroutines_.end();
  }

  void FlowToHandlers(uint32_t bci, bool locals_changed) {
    for (const ExceptionHandler handler : code_.exception_table) {
      if (locals_changed ? !handler.Covers(bci) : handler.start_bci != bci) {
        continue;
      }
      if (code_.max_stack == 0) {
        return machine_.Fail("Operand stack overflow",
                             "A handler needs a slot.");
      }
      const Type caught = machine_.CatchType(handler);
      FlowTo(handler.handler_bci, {&caught, 1});
    }
  }

  // Merges the current locals, with `stack`, into the point at `bci`.
  void FlowTo(uint32_t bci, std::span<const Type> stack) {
    if (bci == code_.bytecode.size()) {
      return machine_.Fail("Falling off the end of the code");
    }
    Point& point = PointAt(bci);
    if (point.variants.empty()) {
      point.subroutines = subroutines_;
    } else if (const size_t size = point.variants[0].frame.stack.size();
               size != stack.size()) {
      return machine_.Fail("Inconsistent stack height", "It is {} or {} at {}",
                           {size, stack.size(), bci});
    }
    MergeSubroutines(bci);
    SetIncoming(bci, stack);
    for (size_t i = 0; i < point.variants.size(); ++i) {
      Frame& frame = point.variants[i].frame;
      if (HaveSameReturnAddresses(frame.locals, incoming_.locals) &&
          HaveSameReturnAddresses(frame.stack, incoming_.stack)) {
        if (MergeIncomingInto(frame, bci)) Enqueue(bci, i);
        return;
      }
    }
    if (point.variants.size() == kMostFramesAtOnePoint) {
      return machine_.Fail("Subroutines are nested too deeply to verify");
    }
    point.variants.push_back({incoming_});
    Enqueue(bci, point.variants.size() - 1);
  }

  void SetIncoming(uint32_t bci, std::span<const Type> stack) {
    incoming_.stack.assign(stack.begin(), stack.end());
    incoming_.this_is_uninitialized = frame_.this_is_uninitialized;
    incoming_.locals.assign(frame_.locals.size(), kTop);
    for (uint32_t i = 0; i < frame_.locals.size(); ++i) {
      if (liveness_.IsLive(bci, i)) incoming_.locals[i] = frame_.locals[i];
    }
    SpoilBrokenPairs(incoming_.locals);
  }

  bool MergeIncomingInto(Frame& frame, uint32_t bci) {
    bool changed =
        incoming_.this_is_uninitialized && !frame.this_is_uninitialized;
    frame.this_is_uninitialized |= changed;
    const auto merge = [&](Type& type, Type other) {
      const Type merged = machine_.types().Merge(type, other);
      changed |= std::exchange(type, merged) != merged;
    };
    for (size_t i = 0; i < frame.locals.size(); ++i) {
      merge(frame.locals[i], incoming_.local(i));
    }
    SpoilBrokenPairs(frame.locals);
    for (size_t i = 0; i < frame.stack.size(); ++i) {
      merge(frame.stack[i], incoming_.stack[i]);
      if (frame.stack[i] == kTop) {
        machine_.Fail("Mismatched stack types",
                      "The paths to {} disagree on slot {}", {bci, i});
      }
    }
    return changed;
  }

  // The machine relies on the halves of a long or double coming in pairs.
  static void SpoilBrokenPairs(std::span<Type> locals) {
    for (size_t i = 0; i < locals.size(); ++i) {
      if (locals[i].takes_two_slots() && locals[i + 1] == kSecondHalf) {
        ++i;
      } else if (locals[i].takes_two_slots() || locals[i] == kSecondHalf) {
        locals[i] = kTop;
      }
    }
  }

  void MergeSubroutines(uint32_t bci) {
    Point& point = PointAt(bci);
    if (std::erase_if(point.subroutines,
                      [this](uint32_t s) { return !IsWithin(s); }) == 0) {
      return;
    }
    for (size_t i = 0; i < point.variants.size(); ++i) Enqueue(bci, i);
  }

  void Enqueue(uint32_t bci, size_t variant) {
    if (!std::exchange(PointAt(bci).variants[variant].is_queued, true)) {
      worklist_.emplace_back(bci, variant);
    }
  }

  Machine& machine_;
  const Code& code_;
  Frame& frame_;
  Subroutines subroutines_;  // Those that the current instruction is within.
  const Liveness liveness_;
  std::vector<uint16_t> point_of_bci_;
  std::vector<Point> points_;
  std::vector<std::pair<uint32_t, size_t>> worklist_;  // Points and variants.
  Frame incoming_;
};

}  // namespace

void InferTypes(Machine& machine) { TypeInferrer(machine).Run(); }

}  // namespace tenon::classfile::verifier
