// Instructions that C++ executes: for the first time, or because they are rare.

#include <atomic>
#include <vector>

#include "vm/interpreter/linker.h"
#include "vm/interpreter/runtime.h"
#include "vm/interpreter/watching.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

using classfile::Opcode;
using classfile::SlotCount;

// The instruction at which the top frame stands.
class CurrentInstruction {
 public:
  explicit CurrentInstruction(Thread& thread)
      : thread_(thread),
        frame_(Frame::Top(thread)),
        linker_(thread, frame_.code(), frame_.bci(), Linker::When::kExecuting) {
  }

  const Linker& linker() const { return linker_; }

  Outcome Execute() const {
    switch (linker_.instruction().opcode()) {
      case Opcode::kGetstatic:
      case Opcode::kGetfield:
        return AccessField(/*is_put=*/false);
      case Opcode::kPutstatic:
      case Opcode::kPutfield:
        return AccessField(/*is_put=*/true);
      case Opcode::kNew:
        return New();
      case Opcode::kMultianewarray:
        return NewArrays();
      default:
        return LoadConstant();
    }
  }

 private:
  // 0 is the top of the stack.
  Slot Operand(int depth) const { return frame_.sp().As<Slot>()[depth]; }

  Outcome Done(Slot value, int pops, int pushes) const {
    return {value, static_cast<uint16_t>(pops), static_cast<uint16_t>(pushes),
            linker_.instruction().length()};
  }

  const Field* LinkField() const {
    const watching::LinkingScope linking(thread_);
    return linker_.LinkField();
  }

  void ReportAccess(const Field& field, bool is_put) const {
    Slot* operands = frame_.sp().As<Slot>();
    const int stored = is_put ? SlotCount(field.type) : 0;
    const Handle object = field.is_static()
                              ? Handle(nullptr)
                              : Handle(operands[stored].reference());
    if (!object && !field.is_static()) return;
    watching::watcher.load()->OnFieldAccess(
        thread_, field, object, is_put ? &operands[stored - 1] : nullptr);
  }

  Outcome AccessField(bool is_put) const {
    const Field* field = LinkField();
    if (field == nullptr) return {};
    if (watching::IsWatched(*field)) ReportAccess(*field, is_put);
    const bool is_static = field->is_static();
    const int slots = SlotCount(field->type);
    const int stored = is_put ? slots : 0;
    const Ref object =
        is_static ? MirrorOf(field->holder) : Operand(stored).As<Ref>();
    if (!object) return Throw(thread_, Throwable::kNullPointerException);
    const int pops = stored + (is_static ? 0 : 1);
    if (is_put) {
      StoreValue(object, field->offset, field->type, Operand(slots - 1));
      if (field->Is(classfile::kAccVolatile)) {
        std::atomic_thread_fence(std::memory_order_seq_cst);
      }
      return Done({}, pops, 0);
    }
    if (IsReferent(*field)) {
      return Done(Slot::Of(memory::Load(&object.At<HeapSlot>(field->offset),
                                        barriers::kWeakAccess)),
                  pops, 1);
    }
    return Done(LoadValue(object, field->offset, field->type), pops, slots);
  }

  Outcome New() const {
    Class* klass = linker_.LinkNew();
    if (klass == nullptr) return {};
    return Done(Slot::Of(NewInstance(thread_, klass)), 0, 1);
  }

  Outcome NewArrays() const {
    Class* klass = linker_.LinkClassOperand();
    if (klass == nullptr) return {};
    const int dimensions = linker_.instruction().dimensions();
    std::vector<int32_t> lengths;
    for (int depth = dimensions - 1; depth >= 0; --depth) {
      lengths.push_back(Operand(depth).As<int32_t>());
    }
    return Done(Slot::Of(NewMultiArray(thread_, klass, lengths)), dimensions,
                1);
  }

  Outcome LoadConstant() const {
    const Ref value = linker_.LinkConstant();
    if (thread_.has_exception()) return {};
    const BasicType type = linker_.ConstantType();
    return Done(type == BasicType::kReference ? Slot::Of(value) : Unbox(value),
                0, SlotCount(type));
  }

  Thread& thread_;
  Frame frame_;
  Linker linker_;
};

}  // namespace

Outcome tenon_execute(Thread& thread) {
  return CurrentInstruction(thread).Execute();
}

uint32_t tenon_link_invocation(Thread& thread) {
  const watching::LinkingScope linking(thread);
  const std::optional<Quick> opcode =
      CurrentInstruction(thread).linker().LinkInvocation();
  return opcode ? static_cast<uint32_t>(*opcode) : 0;
}

void tenon_link_type(Thread& thread) {
  CurrentInstruction(thread).linker().LinkClassOperand();
}

}  // namespace tenon::vm
