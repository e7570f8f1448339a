// An ldc whose constant now has an index above 255 becomes an ldc_w. That moves
// the instructions after it, and so all that refers to them.

#include <algorithm>
#include <vector>

#include "classfile/bytecodes.h"
#include "vm/agents/byte_writer.h"
#include "vm/agents/renumbering.h"
#include "vm/agents/variable_types.h"
#include "vm/core/method_code.h"

namespace tenon::vm::agents {
namespace {

using classfile::Code;
using classfile::InRange;
using classfile::Instruction;
using classfile::Instructions;
using classfile::Opcode;

bool HasPoolIndex(Opcode opcode) {
  return InRange(opcode, Opcode::kLdc, Opcode::kLdc2W) ||
         InRange(opcode, Opcode::kGetstatic, Opcode::kNew) ||
         InRange(opcode, Opcode::kCheckcast, Opcode::kInstanceof) ||
         opcode == Opcode::kAnewarray || opcode == Opcode::kMultianewarray;
}

uint32_t SwitchPaddingAt(uint32_t bci) { return 3 - bci % 4; }

class CodeRenumberer {
 public:
  CodeRenumberer(const Code& code, MergedPool& pool, Arena& arena)
      : code_(code), pool_(pool), arena_(arena) {}

  const Code* Run() {
    PlaceInstructions();
    for (const Instruction instruction : Instructions(code_.bytecode)) {
      Write(instruction);
    }
    if (!branches_reach_ || out_.size() > UINT16_MAX) return nullptr;
    auto* result = arena_.New<ReplacementCode>();
    result->arena = &arena_;
    result->bytecode = arena_.Copy(out_.span());
    result->max_stack = code_.max_stack;
    result->max_locals = code_.max_locals;
    // Only the verifier reads the stack maps, and has.
    const classfile::DebugTables debug = code_.debug_tables();
    ByteWriter handlers;
    ByteWriter lines;
    ByteWriter variables;
    result->CopyTables(Rewrite(code_.exception_table, handlers),
                       {Rewrite(debug.line_numbers, lines),
                        Rewrite(debug.local_variables, variables),
                        {}},
                       arena_);
    if (pool_.next().major_version >= classfile::kJava5) {
      ByteWriter types;
      Rewrite(FindVariableTypes(code_, pool_.next().constant_pool), types);
      result->variable_types = VariableTable(arena_.Copy(types.span()).data());
    }
    return result;
  }

 private:
  bool MustWiden(Instruction instruction) {
    return instruction.opcode() == Opcode::kLdc &&
           pool_.IndexOf(instruction.pool_index()) > UINT8_MAX;
  }

  // A debugging table may point inside an instruction, which is as good as at
  // the next one.
  void PlaceInstructions() {
    moved_.push_back(0);
    for (const Instruction instruction : Instructions(code_.bytecode)) {
      const uint32_t start = moved_.back();
      uint32_t end = start + instruction.length();
      if (MustWiden(instruction)) ++end;
      if (instruction.IsSwitch()) {
        end += SwitchPaddingAt(start) - SwitchPaddingAt(instruction.bci());
      }
      moved_.insert(moved_.end(), instruction.length(), end);
    }
  }

  int64_t Offset(Instruction from, uint32_t target) const {
    return int64_t{moved_[target]} - moved_[from.bci()];
  }

  void Write(Instruction instruction) {
    const Opcode opcode = instruction.opcode();
    out_.U1(MustWiden(instruction) ? static_cast<uint8_t>(Opcode::kLdcW)
                                   : instruction.U1(0));
    uint32_t done = 1;
    if (instruction.IsSwitch()) return WriteCases(instruction);
    if (instruction.IsConditionalBranch() || instruction.IsGoto() ||
        instruction.IsJsr()) {
      return WriteBranchOffset(instruction);
    }
    if (HasPoolIndex(opcode)) {
      const uint16_t index = pool_.IndexOf(instruction.pool_index());
      if (opcode == Opcode::kLdc && !MustWiden(instruction)) {
        out_.U1(index);
      } else {
        out_.U2(index);
      }
      done = 3;
    }
    for (; done < instruction.length(); ++done) out_.U1(instruction.U1(done));
  }

  void WriteBranchOffset(Instruction branch) {
    const int64_t offset = Offset(branch, branch.branch_target());
    if (branch.opcode() >= Opcode::kGotoW) {
      out_.U4(offset);
    } else {
      branches_reach_ &= offset >= INT16_MIN && offset <= INT16_MAX;
      out_.U2(offset);
    }
  }

  void WriteCases(Instruction instruction) {
    const classfile::Switch cases = instruction.AsSwitch();
    const bool is_table = instruction.opcode() == Opcode::kTableswitch;
    while (out_.size() % 4 != 0) out_.U1(0);
    out_.U4(Offset(instruction, cases.default_target()));
    if (is_table) {
      out_.U4(cases.key(0)).U4(cases.key(cases.size() - 1));
    } else {
      out_.U4(cases.size());
    }
    for (uint32_t i = 0; i < cases.size(); ++i) {
      if (!is_table) out_.U4(cases.key(i));
      out_.U4(Offset(instruction, cases.target(i)));
    }
  }

  template <typename Entry>
  classfile::Table<Entry> Rewrite(classfile::Table<Entry> entries,
                                  ByteWriter& table) {
    table.U2(entries.size());
    for (const Entry entry : entries) WriteEntry(entry, table);
    return classfile::Table<Entry>(table.span().data());
  }

  void WriteEntry(classfile::ExceptionHandler handler, ByteWriter& table) {
    table.U2(moved_[handler.start_bci])
        .U2(moved_[handler.end_bci])
        .U2(moved_[handler.handler_bci])
        .U2(pool_.IndexOf(handler.catch_type_index));
  }
  void WriteEntry(classfile::LineNumber line, ByteWriter& table) {
    table.U2(moved_[line.start_bci]).U2(line.line);
  }
  void WriteEntry(classfile::LocalVariable variable, ByteWriter& table) {
    const uint32_t start = moved_[variable.start_bci];
    table.U2(start)
        .U2(moved_[variable.start_bci + variable.length] - start)
        .U2(pool_.IndexOf(variable.name_index))
        .U2(pool_.IndexOf(variable.descriptor_index))
        .U2(variable.slot);
  }

  const Code& code_;
  MergedPool& pool_;
  Arena& arena_;
  std::vector<uint32_t> moved_;  // Each old bci's new one, and the end's.
  ByteWriter out_;
  bool branches_reach_ = true;
};

}  // namespace

const Code* RenumberCode(const Code& code, MergedPool& pool, Arena& arena) {
  return CodeRenumberer(code, pool, arena).Run();
}

}  // namespace tenon::vm::agents
