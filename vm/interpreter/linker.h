// Links one instruction, and quickens it once that is safe. What returns a
// pointer returns null if it throws.

#ifndef TENON_VM_INTERPRETER_LINKER_H_
#define TENON_VM_INTERPRETER_LINKER_H_

#include <cstdint>
#include <optional>

#include "classfile/bytecodes.h"
#include "vm/core/method_code.h"
#include "vm/core/quick_opcodes.h"

namespace tenon::vm {

// Whether it is Reference.referent, which is loaded weakly.
bool IsReferent(const Field& field);

class Linker {
 public:
  // An instruction that is about to execute initialises the class that it uses.
  enum class When : uint8_t { kExecuting, kAhead };

  Linker(Thread& thread, MethodCode* code, uint32_t bci, When when)
      : thread_(thread),
        code_(code),
        holder_(code->method->holder),
        instruction_(code->method->info->code->bytecode, bci),
        when_(when) {}

  classfile::Instruction instruction() const { return instruction_; }

  // Returns the opcode to execute this time, or nothing if it throws.
  std::optional<Quick> LinkInvocation() const;
  const Field* LinkField() const;
  Class* LinkNew() const;
  // For checkcast, instanceof and the allocation of arrays.
  Class* LinkClassOperand() const;
  // A primitive dynamic constant comes in its box, and stays unquickened.
  Ref LinkConstant() const;
  BasicType ConstantType() const;

 private:
  uint16_t pool_index() const { return instruction_.pool_index(); }
  uint8_t* bytes() const { return code_->bytes + instruction_.bci(); }
  void Become(Quick opcode) const;
  bool Initialize(Class* klass) const;
  bool CheckFinalUpdate(const Field& field) const;

  Thread& thread_;
  MethodCode* code_;
  Class* holder_;
  classfile::Instruction instruction_;
  When when_;
};

}  // namespace tenon::vm

#endif  // TENON_VM_INTERPRETER_LINKER_H_
