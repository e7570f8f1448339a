#include "classfile/variables.h"

#include <optional>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"

namespace tenon::classfile {
namespace {

void Store(std::vector<BasicType>& types, uint32_t local, BasicType type) {
  if (local > 0 && SlotCount(types[local - 1]) == 2) {
    types[local - 1] = BasicType::kVoid;
  }
  const bool is_narrow =
      type != BasicType::kReference && PrimitiveSize(type) < sizeof(int32_t);
  types[local] = is_narrow ? BasicType::kInt : type;
  if (SlotCount(type) == 2) types[local + 1] = BasicType::kVoid;
}

}  // namespace

Variables::Variables(const Code& code, Signature signature)
    : locals_(code.max_locals),
      table_(code.debug_tables().local_variables),
      row_of_bci_(code.bytecode.size(), kUnreached) {
  for (const Instruction instruction : Instructions(code.bytecode)) {
    if (instruction.IsJsr()) return;
  }
  std::vector types(locals_, BasicType::kVoid);
  if (!signature.is_static) types[parameter_slots_++] = BasicType::kReference;
  for (const std::string_view parameter : Parameters(signature.descriptor)) {
    Store(types, parameter_slots_, TypeOf(parameter));
    parameter_slots_ += SlotCount(TypeOf(parameter));
  }
  std::vector<uint32_t> work;
  const auto flow_to = [&](uint32_t bci) {
    if (bci < code.bytecode.size() && FlowTo(bci, types)) work.push_back(bci);
  };
  for (flow_to(0); !work.empty();) {
    const Instruction instruction(code.bytecode, work.back());
    work.pop_back();
    for (uint32_t i = 0; i < locals_; ++i) {
      types[i] = TypeAt(instruction.bci(), i);
    }
    for (const ExceptionHandler handler : code.exception_table) {
      if (handler.Covers(instruction.bci())) flow_to(handler.handler_bci);
    }
    if (const std::optional<LocalAccess> access = instruction.local_access();
        access && access->kind == LocalAccess::Kind::kStore) {
      Store(types, access->index, access->type);
    }
    instruction.ForEachTarget(flow_to);
    if (instruction.FallsThrough()) flow_to(instruction.next_bci());
  }
}

bool Variables::FlowTo(uint32_t bci, std::span<const BasicType> types) {
  if (locals_ == 0) return false;
  if (row_of_bci_[bci] == kUnreached) {
    row_of_bci_[bci] = static_cast<uint32_t>(types_.size() / locals_);
    types_.insert(types_.end(), types.begin(), types.end());
    return true;
  }
  bool has_changed = false;
  for (size_t i = 0; i < locals_; ++i) {
    BasicType& known = types_[row_of_bci_[bci] * locals_ + i];
    if (known == types[i] || known == BasicType::kVoid) continue;
    known = BasicType::kVoid;
    has_changed = true;
  }
  return has_changed;
}

void Variables::AddVisible(uint32_t bci, std::span<uint64_t> locals) const {
  const auto add = [&](uint32_t first) {
    if (first >= locals_) return;
    const uint32_t end = first + SlotCount(TypeAt(bci, first));
    for (uint32_t i = first; i < end; ++i) {
      locals[i / 64] |= uint64_t{1} << (i % 64);
    }
  };
  for (uint32_t local = 0; local < parameter_slots_; ++local) add(local);
  for (const LocalVariable variable : table_) {
    if (bci - variable.start_bci < variable.length) add(variable.slot);
  }
}

}  // namespace tenon::classfile
