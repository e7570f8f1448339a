#include "vm/interpreter/prelinking.h"

#include <cstring>

#include "vm/interpreter/linker.h"
#include "vm/interpreter/quick_opcodes.h"

namespace tenon::vm {
namespace {

using classfile::InRange;
using classfile::Instruction;
using classfile::Opcode;

classfile::Instructions InstructionsOf(const MethodCode* code) {
  return classfile::Instructions(code->method->info->code->bytecode);
}

// The class that the instruction initialises; null if it is not linked.
const Class* InitializedBy(MethodCode* code, Instruction instruction) {
  if (code->bytes[instruction.bci()] < classfile::kOpcodeCount) return nullptr;
  switch (instruction.opcode()) {
    case Opcode::kGetstatic:
    case Opcode::kPutstatic:
      return static_cast<Field*>(
                 code->resolved[instruction.pool_index()].load())
          ->holder;
    case Opcode::kNew:
      return static_cast<Class*>(
          code->resolved[instruction.pool_index()].load());
    case Opcode::kInvokestatic:
      return code->SiteAt(instruction.bci()).method->holder;
    default:
      return nullptr;
  }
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
    if (HasSite(instruction)
            ? code->SiteAt(instruction.bci()).kind != Site::Kind::kUnlinked
            : code->resolved[instruction.pool_index()] != nullptr) {
      visit(instruction.bci());
    }
  }
}

void UnlinkFromUninitialized(MethodCode* code) {
  for (const Instruction instruction : InstructionsOf(code)) {
    const Class* klass = InitializedBy(code, instruction);
    if (klass != nullptr && !klass->is_initialized()) {
      code->bytes[instruction.bci()] =
          static_cast<uint8_t>(instruction.opcode());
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
