// Programs and their tests match these messages, so the wording, the depth of
// detail and the abbreviations are those of HotSpot.
#include "classfile/null_pointer_message.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "classfile/message.h"

namespace tenon::classfile {
namespace {

using enum Opcode;

constexpr int kMostDetail = 5;
constexpr uint16_t kManySources = UINT16_MAX;

// Which instruction pushed each slot of the operand stack.
struct Origins {
  bool IsWritten(uint32_t local) const {
    return local >= 64 || (written_locals >> local & 1) != 0;
  }

  std::vector<uint16_t> stack;
  uint64_t written_locals = 0;  // On the first path that was found.
  bool is_reached = false;
};

void Apply(Instruction instruction, const ConstantPool& pool,
           Origins& origins) {
  if (instruction.opcode() == kCheckcast) return;
  const StackEffect effect = instruction.stack_effect(pool);
  std::vector<uint16_t>& stack = origins.stack;
  const std::vector popped(stack.end() - effect.pops, stack.end());
  stack.resize(stack.size() - effect.pops);
  if (IsShuffle(instruction.opcode())) {
    for (const uint8_t i : ShuffleOf(instruction.opcode())) {
      stack.push_back(popped[i]);
    }
  } else {
    stack.insert(stack.end(), effect.pushes,
                 static_cast<uint16_t>(instruction.bci()));
  }
  if (const std::optional access = instruction.local_access();
      access && access->kind == LocalAccess::Kind::kStore &&
      access->index < 64) {
    origins.written_locals |= uint64_t{effect.pops == 2 ? 3U : 1U}
                              << access->index;
  }
}

// The origins before each instruction, by bci.
std::vector<Origins> FindOrigins(const ConstantPool& pool, const Code& code) {
  std::vector<Origins> before(code.bytecode.size());
  before[0].is_reached = true;
  for (const ExceptionHandler handler : code.exception_table) {
    before[handler.handler_bci] = {{kManySources}, 0, true};
  }
  Origins after;
  for (bool again = true; again;) {
    again = false;
    for (const Instruction instruction : Instructions(code.bytecode)) {
      if (!before[instruction.bci()].is_reached) continue;
      after = before[instruction.bci()];
      Apply(instruction, pool, after);
      const auto flow_to = [&](uint32_t bci) {
        Origins& target = before[bci];
        bool changed = !target.is_reached;
        if (changed) target = after;
        for (size_t i = 0; i < after.stack.size(); ++i) {
          if (target.stack[i] == after.stack[i] ||
              target.stack[i] == kManySources) {
            continue;
          }
          target.stack[i] = kManySources;
          changed = true;
        }
        again |= changed && bci <= instruction.bci();
      };
      instruction.ForEachTarget(flow_to);
      if (instruction.FallsThrough()) flow_to(instruction.next_bci());
    }
  }
  return before;
}

std::string ShortClassName(std::string_view name) {
  if (name == "java/lang/Object") return "Object";
  if (name == "java/lang/String") return "String";
  return ExternalName(name);
}

std::string MethodName(const ConstantPool& pool, Instruction call) {
  const MemberRef method = pool.MemberRefAt(call.pool_index());
  std::string parameters;
  for (const std::string_view parameter : Parameters(method.descriptor)) {
    std::string name = ExternalTypeName(parameter);
    if (name.starts_with("java.lang.Object") ||
        name.starts_with("java.lang.String")) {
      name.erase(0, std::string_view("java.lang.").size());
    }
    parameters += (parameters.empty() ? "" : ", ") + name;
  }
  return FormatMessage("{}.{}({})",
                       {ShortClassName(pool.ClassNameAt(method.class_index)),
                        method.name, parameters});
}

// Empty unless the instruction needs its deepest operand to be an object.
std::string FailedAction(const ConstantPool& pool, Instruction instruction) {
  static constexpr char kElements[][16] = {"int",    "long",   "float",
                                           "double", "object", "byte/boolean",
                                           "char",   "short"};
  const Opcode opcode = instruction.opcode();
  if (InRange(opcode, kIaload, kSaload)) {
    return FormatMessage("Cannot load from {} array",
                         {kElements[Distance(kIaload, opcode)]});
  }
  if (InRange(opcode, kIastore, kSastore)) {
    return FormatMessage("Cannot store to {} array",
                         {kElements[Distance(kIastore, opcode)]});
  }
  const auto member = [&] {
    return pool.MemberRefAt(instruction.pool_index()).name;
  };
  switch (opcode) {
    case kArraylength:
      return "Cannot read the array length";
    case kAthrow:
      return "Cannot throw exception";
    case kMonitorenter:
      return "Cannot enter synchronized block";
    case kMonitorexit:
      return "Cannot exit synchronized block";
    case kGetfield:
      return FormatMessage("Cannot read field \"{}\"", {member()});
    case kPutfield:
      return FormatMessage("Cannot assign field \"{}\"", {member()});
    case kInvokevirtual:
    case kInvokespecial:
    case kInvokeinterface:
      // At a constructor's call, the program made the exception itself.
      if (member() == "<init>") return "";
      return FormatMessage("Cannot invoke \"{}\"",
                           {MethodName(pool, instruction)});
    default:
      return "";
  }
}

// Turns the instructions that made a value back into an expression.
class Decompiler {
 public:
  Decompiler(const ConstantPool& pool, const MethodInfo& method)
      : pool_(pool),
        method_(method),
        before_(FindOrigins(pool, *method.code)) {}

  // The one instruction that pushes `user`'s operand, counted from the deepest.
  std::optional<Instruction> SourceOf(Instruction user, int operand) const {
    const Origins& origins = before_[user.bci()];
    if (!origins.is_reached) return std::nullopt;
    const uint16_t bci =
        origins.stack.end()[operand - user.stack_effect(pool_).pops];
    if (bci == kManySources) return std::nullopt;
    return Instruction(method_.code->bytecode, bci);
  }

  // Empty if it is too complicated. `nesting` bounds chains of indices, which
  // cost no detail.
  std::string Operand(Instruction user, int operand, int detail,
                      int nesting = 0) const {
    const std::optional found = SourceOf(user, operand);
    if (!found || detail <= 0 || nesting > UINT8_MAX) return "";
    const Instruction source = *found;
    const Opcode opcode = source.opcode();
    if (const std::optional access = source.local_access()) {
      const bool is_described = access->type == BasicType::kInt ||
                                access->type == BasicType::kReference;
      return is_described
                 ? LocalName(access->index, source.bci(),
                             before_[user.bci()].IsWritten(access->index))
                 : "";
    }
    if (opcode == kAconstNull) return "null";
    if (InRange(opcode, kIconstM1, kIconst5) ||
        InRange(opcode, kBipush, kSipush)) {
      return FormatMessage("{}", {source.int_constant()});
    }
    if (opcode == kIaload || opcode == kAaload) {
      const std::string array = Operand(source, 0, detail - 1, nesting);
      const std::string index = Operand(source, 1, detail, nesting + 1);
      return (array.empty() ? "<array>" : array) + '[' +
             (index.empty() ? "..." : index) + ']';
    }
    if (opcode == kGetstatic || opcode == kGetfield) {
      const MemberRef field = pool_.MemberRefAt(source.pool_index());
      const std::string owner =
          opcode == kGetstatic
              ? ShortClassName(pool_.ClassNameAt(field.class_index))
              : Operand(source, 0, detail - 1, nesting);
      return (owner.empty() ? "" : owner + '.') + std::string(field.name);
    }
    return InRange(opcode, kInvokevirtual, kInvokeinterface)
               ? MethodName(pool_, source)
               : "";
  }

 private:
  std::string LocalName(uint32_t slot, uint32_t bci, bool is_written) const {
    for (const LocalVariable variable :
         method_.code->debug_tables().local_variables) {
      if (variable.slot == slot &&
          bci - variable.start_bci <= variable.length) {
        return std::string(pool_.Utf8At(variable.name_index));
      }
    }
    if (!is_written && slot < method_.argument_slots) {
      uint32_t end = method_.Is(kAccStatic) ? 0 : 1;
      if (slot < end) return "this";
      int number = 0;
      for (const std::string_view parameter : Parameters(method_.descriptor)) {
        ++number;
        end += SlotCount(TypeOf(parameter));
        if (slot < end) return FormatMessage("<parameter{}>", {number});
      }
    }
    return FormatMessage("<local{}>", {slot});
  }

  const ConstantPool& pool_;
  const MethodInfo& method_;
  const std::vector<Origins> before_;
};

}  // namespace

std::string NullPointerMessage(const ConstantPool& pool,
                               const MethodInfo& method, uint32_t bci) {
  const Instruction instruction(method.code->bytecode, bci);
  std::string action = FailedAction(pool, instruction);
  if (action.empty()) return action;
  const Decompiler decompiler(pool, method);
  const std::optional source = decompiler.SourceOf(instruction, 0);
  const std::string expression =
      decompiler.Operand(instruction, 0, kMostDetail);
  if (!source || expression.empty()) return action;
  return FormatMessage(
      "{} because {}\"{}\" is null",
      {action, source->IsInvoke() ? "the return value of " : "", expression});
}

}  // namespace tenon::classfile
