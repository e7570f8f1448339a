#include "vm/interpreter/prepare.h"

#include <algorithm>
#include <cstring>

#include "classfile/bytecodes.h"
#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/quick_opcodes.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

using classfile::InRange;
using classfile::Instruction;
using classfile::Instructions;
using classfile::Opcode;
using classfile::Tag;

uint8_t ReturnOpcode(BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return static_cast<uint8_t>(Quick::kReturnBoolean);
    case BasicType::kByte:
      return static_cast<uint8_t>(Quick::kReturnByte);
    case BasicType::kChar:
      return static_cast<uint8_t>(Quick::kReturnChar);
    case BasicType::kShort:
      return static_cast<uint8_t>(Quick::kReturnShort);
    case BasicType::kLong:
    case BasicType::kDouble:
      return static_cast<uint8_t>(Opcode::kLreturn);
    case BasicType::kReference:
      return static_cast<uint8_t>(Opcode::kAreturn);
    case BasicType::kVoid:
      return static_cast<uint8_t>(Opcode::kReturn);
    default:
      return static_cast<uint8_t>(Opcode::kIreturn);
  }
}

WideForm WideFormOf(classfile::LocalAccess access) {
  const bool is_long = classfile::SlotCount(access.type) == 2;
  switch (access.kind) {
    case classfile::LocalAccess::Kind::kLoad:
      return is_long ? WideForm::kLoadLong : WideForm::kLoad;
    case classfile::LocalAccess::Kind::kStore:
      return is_long ? WideForm::kStoreLong : WideForm::kStore;
    case classfile::LocalAccess::Kind::kIncrement:
      return WideForm::kIncrement;
    default:
      return WideForm::kRet;
  }
}

bool IsNumber(Tag tag) { return tag >= Tag::kInteger && tag <= Tag::kDouble; }

uint8_t UnlinkedOpcode(const MethodCode& code, Instruction instruction) {
  const Method& method = *code.method;
  if (instruction.IsReturn()) {
    const bool is_checked =
        code.uses_locks ||
        (method.holder->super == nullptr && method.info->IsConstructor());
    return is_checked ? static_cast<uint8_t>(Quick::kReturnChecked)
                      : code.return_opcode;
  }
  if (InRange(instruction.opcode(), Opcode::kLdc, Opcode::kLdc2W) &&
      !IsNumber(method.holder->pool().TagAt(instruction.pool_index()))) {
    return static_cast<uint8_t>(Quick::kLoadUnresolved);
  }
  return instruction.U1(0);
}

// Applies the changes that quick_opcodes.h lists to a copy of the bytecode.
class Rewriter {
 public:
  explicit Rewriter(MethodCode& code) : code_(code) {}

  void Rewrite(Instruction instruction) {
    uint8_t* at = code_.bytes + instruction.bci();
    const Opcode opcode = instruction.opcode();
    if (instruction.is_wide()) {
      if (const auto access = instruction.local_access()) {
        at[1] = static_cast<uint8_t>(WideFormOf(*access));
      }
      std::swap(at[2], at[3]);
      if (opcode == Opcode::kIinc) std::swap(at[4], at[5]);
    } else if (InRange(opcode, Opcode::kIload, Opcode::kAload) ||
               InRange(opcode, Opcode::kIstore, Opcode::kAstore) ||
               opcode == Opcode::kIinc || opcode == Opcode::kRet) {
      at[1] = ~at[1];
    } else if (HasSite(instruction)) {
      NumberSite(at, instruction.length());
    } else if (InRange(opcode, Opcode::kLdc, Opcode::kLdc2W) ||
               InRange(opcode, Opcode::kGetstatic, Opcode::kPutstatic) ||
               opcode == Opcode::kNew) {
      // Of the same width, as the number is at most the index.
      const uint32_t slot = resolved().SlotOf(instruction.pool_index());
      std::memcpy(at + 1, &slot, instruction.length() - 1);
    } else if (opcode >= Opcode::kGotoW) {
      std::reverse(at + 1, at + 5);
    } else if (instruction.length() >= 3 && !instruction.IsSwitch()) {
      std::swap(at[1], at[2]);
    }
    if (InRange(opcode, Opcode::kLdc, Opcode::kLdc2W)) {
      PrepareNumber(instruction.pool_index());
    }
    at[0] = UnlinkedOpcode(code_, instruction);
  }

 private:
  const ResolvedEntries& resolved() const {
    return code_.method->holder->resolved;
  }

  void NumberSite(uint8_t* at, uint32_t length) {
    std::memcpy(at + 1, &next_site_, sizeof(next_site_));
    ++next_site_;
    if (length > 3) at[3] = static_cast<uint8_t>(Quick::kSkip);
  }

  void PrepareNumber(uint16_t index) const {
    const classfile::ConstantPool& pool = code_.method->holder->pool();
    const Tag tag = pool.TagAt(index);
    if (!IsNumber(tag)) return;
    const int64_t bits =
        tag >= Tag::kLong ? pool.LongAt(index) : pool.IntegerAt(index);
    resolved()[index].store(reinterpret_cast<void*>(bits),
                            std::memory_order_relaxed);
  }

  MethodCode& code_;
  uint16_t next_site_ = 0;
};

MethodCode* Prepare(Method* method) {
  const classfile::Code& original = *method->info->code;
  const size_t length = original.bytecode.size();
  size_t site_count = 0;
  bool has_monitors = false;
  for (const Instruction instruction : Instructions(original.bytecode)) {
    site_count += HasSite(instruction) ? 1 : 0;
    has_monitors |= InRange(instruction.opcode(), Opcode::kMonitorenter,
                            Opcode::kMonitorexit);
  }

  Arena* apart = class_options().code_arena;
  Arena& arena = apart != nullptr ? *apart : ArenaOf(*method);
  const Bytes size(sizeof(MethodCode) + site_count * sizeof(Site) + 2 * length);
  if (apart != nullptr) method->holder->footprint += size.count();
  auto* code = new (arena.Allocate(size)) MethodCode;
  code->method = method;
  code->bytes = reinterpret_cast<uint8_t*>(code->sites() + site_count);
  code->resolved_slots = method->holder->resolved.slots();
  code->profile_distance = static_cast<int64_t>(length);
  code->locals_size = original.max_locals * sizeof(Slot);
  code->frame_size = -Frame::kFirstLocalOffset + code->locals_size +
                     original.max_stack * sizeof(Slot);
  code->is_synchronized = method->Is(classfile::kAccSynchronized);
  code->uses_locks = code->is_synchronized || has_monitors;
  code->return_opcode = ReturnOpcode(method->info->result_type);

  std::ranges::copy(original.bytecode, code->bytes);
  Rewriter rewriter(*code);
  for (const Instruction instruction : Instructions(original.bytecode)) {
    rewriter.Rewrite(instruction);
  }
  compiler::OnMethodPrepared(code);
  return code;
}

}  // namespace

uint8_t UnlinkedOpcode(const MethodCode& code, uint32_t bci) {
  return UnlinkedOpcode(code,
                        Instruction(code.method->info->code->bytecode, bci));
}

MethodCode* PreparedCodeOf(Method* method) {
  MethodCode* earlier = method->code.load(std::memory_order_acquire);
  if (earlier != nullptr) return earlier;
  MethodCode* code = Prepare(method);
  return method->code.compare_exchange_strong(earlier, code) ? code : earlier;
}

}  // namespace tenon::vm
