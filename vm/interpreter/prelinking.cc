#include "vm/interpreter/prelinking.h"

#include <cstring>

#include "vm/core/quick_opcodes.h"
#include "vm/interpreter/linker.h"

namespace tenon::vm {
namespace {

using classfile::InRange;
using classfile::Instruction;
using classfile::Opcode;

classfile::Instructions InstructionsOf(const MethodCode* code) {
  return classfile::Instructions(code->method->info->code->bytecode);
}

// Null for an instruction that can be no class's first use, since it needs an
// instance; and for one that is not linked.
const Class* UsedBy(MethodCode* code, Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  if (opcode == Opcode::kInvokestatic) {
    const Site& site = code->SiteAt(instruction.bci());
    return site.kind != Site::Kind::kUnlinked ? site.method->holder : nullptr;
  }
  const void* entry = code->method->holder->resolved[instruction.pool_index()];
  if (entry != nullptr &&
      InRange(opcode, Opcode::kGetstatic, Opcode::kPutstatic)) {
    return static_cast<const Field*>(entry)->holder;
  }
  return code->method->holder->pool().TagAt(instruction.pool_index()) ==
                 classfile::Tag::kClass
             ? static_cast<const Class*>(entry)
             : nullptr;
}

bool Initializes(Opcode opcode) {
  return InRange(opcode, Opcode::kGetstatic, Opcode::kPutstatic) ||
         opcode == Opcode::kInvokestatic || opcode == Opcode::kNew;
}

bool LeavesWork(MethodCode* code, Instruction instruction) {
  const Class* used = UsedBy(code, instruction);
  if (used == nullptr) {
    return instruction.opcode() <= Opcode::kLdc2W &&
           code->bytes[instruction.bci()] >= classfile::kOpcodeCount &&
           code->method->holder->resolved[instruction.pool_index()] == nullptr;
  }
  return (Initializes(instruction.opcode()) && !used->is_initialized()) ||
         (used->visibility != Visibility::kSeen &&
          !code->method->holder->IsSubtypeOf(used));
}

}  // namespace

bool NeedsLinking(Instruction instruction) {
  const Opcode opcode = instruction.opcode();
  return InRange(opcode, Opcode::kLdc, Opcode::kLdc2W) ||
         InRange(opcode, Opcode::kGetstatic, Opcode::kNew) ||
         InRange(opcode, Opcode::kCheckcast, Opcode::kInstanceof) ||
         opcode == Opcode::kAnewarray || opcode == Opcode::kMultianewarray;
}

void Prelink(Thread& thread, MethodCode* code, uint32_t bci) {
  const Linker linker(thread, code, bci, Linker::When::kAhead);
  const Opcode opcode = linker.instruction().opcode();
  if (linker.instruction().IsInvoke()) {
    linker.LinkInvocation();
  } else if (InRange(opcode, Opcode::kGetstatic, Opcode::kPutfield)) {
    linker.LinkField();
  } else if (opcode == Opcode::kNew) {
    linker.LinkNew();
  } else if (opcode > Opcode::kNew) {
    linker.LinkClassOperand();
  } else if (code->bytes[bci] == static_cast<uint8_t>(Quick::kLoadUnresolved)) {
    linker.LinkConstant();
  }
}

void ForEachLinkedInstruction(MethodCode* code,
                              FunctionRef<void(uint32_t bci)> visit) {
  for (const Instruction instruction : InstructionsOf(code)) {
    if (!NeedsLinking(instruction)) continue;
    if (instruction.IsInvoke()
            ? code->SiteAt(instruction.bci()).kind != Site::Kind::kUnlinked
            : code->method->holder->resolved[instruction.pool_index()] !=
                  nullptr) {
      visit(instruction.bci());
    }
  }
}

void Unquicken(MethodCode* code, uint32_t bci) {
  const Opcode opcode =
      Instruction(code->method->info->code->bytecode, bci).opcode();
  code->bytes[bci] = opcode <= Opcode::kLdc2W
                         ? static_cast<uint8_t>(Quick::kLoadUnresolved)
                         : static_cast<uint8_t>(opcode);
  if (InRange(opcode, Opcode::kCheckcast, Opcode::kInstanceof)) {
    code->SiteAt(bci).kind = Site::Kind::kUnlinked;
    code->SiteAt(bci).klass = nullptr;
  }
}

void UnquickenFirstUses(MethodCode* code) {
  for (const Instruction instruction : InstructionsOf(code)) {
    if (NeedsLinking(instruction) && LeavesWork(code, instruction)) {
      Unquicken(code, instruction.bci());
    }
  }
}

void ClearProfile(MethodCode* code) {
  std::memset(code->profile(), 0, code->method->info->code->bytecode.size());
  for (const Instruction instruction : InstructionsOf(code)) {
    if (!HasSite(instruction)) continue;
    Site& site = code->SiteAt(instruction.bci());
    site.counts = {};
    if (site.kind != Site::Kind::kDynamic && site.kind != Site::Kind::kHandle) {
      site.seen_classes = {};
    }
  }
}

}  // namespace tenon::vm
