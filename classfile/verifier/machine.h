#ifndef TENON_CLASSFILE_VERIFIER_MACHINE_H_
#define TENON_CLASSFILE_VERIFIER_MACHINE_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/message.h"
#include "classfile/verifier/type.h"
#include "classfile/verifier/type_system.h"
#include "classfile/verifier/verifier.h"

namespace tenon::classfile::verifier {

enum class Technique : uint8_t { kTypeChecking, kInference };

struct Frame {
  Type local(size_t index) const {
    return index < locals.size() ? locals[index] : kTop;
  }

  std::vector<Type> locals;  // Those beyond the end are kTop.
  std::vector<Type> stack;
  bool this_is_uninitialized = false;
};

// Executes a method's instructions on types instead of values. It knows nothing
// of control flow, which is where the two techniques differ.
//
// Only the first failure is kept. After one, operations are harmless but
// meaningless, so a pass need only look at ok() between instructions.
class Machine {
 public:
  Machine(TypeSystem& types, Technique technique)
      : types_(types), technique_(technique) {}

  // Sets up the frame with which `method` begins.
  void Enter(const MethodInfo& method);
  // Applies an instruction that meets the static constraints to the frame.
  void Execute(Instruction instruction);

  TypeSystem& types() { return types_; }
  Technique technique() const { return technique_; }
  const ClassFile& file() const { return types_.file(); }
  const ConstantPool& pool() const { return file().constant_pool; }
  const Code& code() const { return *method_->code; }
  Frame& frame() { return frame_; }
  Type ClassAt(uint32_t index) const {
    return Type::FromName(pool().ClassNameAt(index));
  }
  Type CatchType(const ExceptionHandler& handler) const {
    return handler.catch_type_index == 0 ? kThrowable
                                         : ClassAt(handler.catch_type_index);
  }
  // The type of a loadable constant; kTop for any other entry.
  Type ConstantType(uint32_t index) const;

  // The static constraints mark where instructions start.
  void MarkInstruction(uint32_t bci) { is_instruction_[bci] = true; }
  bool IsInstruction(uint32_t bci) const {
    return bci < is_instruction_.size() && is_instruction_[bci];
  }

  // Whether the locals may have changed since the last TakeLocalsChanged.
  bool locals_changed() const { return locals_changed_; }
  bool TakeLocalsChanged() {
    const bool changed = locals_changed_;
    locals_changed_ = false;
    return changed;
  }

  // The place that a failure reports.
  void set_bci(uint32_t bci) { bci_ = bci; }
  // `reason` is a format for `arguments`.
  [[gnu::cold]] void Fail(std::string_view problem,
                          std::string_view reason = {},
                          MessageArguments arguments = {});
  [[gnu::cold]] void FailFormat(std::string_view problem,
                                MessageArguments arguments = {});
  bool ok() const { return !failure_.has_value() && !types_.has_failed(); }
  std::optional<VerifyFailure> failure() const;

 private:
  // machine.cc
  void Push(Type type);
  Type PopSlot();
  Type Pop(Type expected);
  Type PopReference();
  Type PopArray();
  void SetLocal(uint32_t index, Type type);
  void Replace(Type from, Type to);
  [[gnu::cold]] void BadOperand(Type found, std::string_view expected);

  // instruction_rules.cc
  void AccessLocal(const LocalAccess& access);
  void AccessArray(int family_index, bool is_store);
  void Shuffle(Opcode opcode);
  void Return(Opcode opcode);
  void AccessField(Instruction instruction);
  void Invoke(Instruction instruction);
  void CheckSpecialTarget(Instruction instruction, Type named);
  void Construct(const MemberRef& constructor, Type named);
  void CheckProtected(Type named, const MemberRef& member, Type object);
  void New(uint32_t bci);

  TypeSystem& types_;
  const Technique technique_;
  const MethodInfo* method_ = nullptr;
  Type result_;  // kTop for void.
  Frame frame_;
  bool locals_changed_ = false;
  bool has_executed_ = false;  // Whether the frame is worth showing.
  uint32_t bci_ = 0;
  std::vector<uint8_t> is_instruction_;
  std::vector<Type> arguments_;  // Scratch.
  std::optional<VerifyFailure> failure_;
};

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_MACHINE_H_
