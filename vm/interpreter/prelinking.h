// Linking instructions ahead of their execution, and undoing it, for archives.

#ifndef TENON_VM_INTERPRETER_PRELINKING_H_
#define TENON_VM_INTERPRETER_PRELINKING_H_

#include <cstdint>

#include "base/function_ref.h"
#include "classfile/bytecodes.h"
#include "vm/core/method_code.h"

namespace tenon::vm {

// Whether the instruction refers to the constant pool.
bool NeedsLinking(classfile::Instruction instruction);

// Links and quickens the instruction as far as it can without initialising the
// class that it names. It may throw.
void Prelink(Thread& thread, MethodCode* code, uint32_t bci);

// Those whose constant has been resolved. Takes no lock.
void ForEachLinkedInstruction(MethodCode* code,
                              FunctionRef<void(uint32_t bci)> visit);

// Has the instruction's next execution go through the linker again.
void Unquicken(MethodCode* code, uint32_t bci);
// Does that wherever the linker has work left: a class to initialise, or one to
// reveal.
void UnquickenFirstUses(MethodCode* code);

void ClearProfile(MethodCode* code);

}  // namespace tenon::vm

#endif  // TENON_VM_INTERPRETER_PRELINKING_H_
