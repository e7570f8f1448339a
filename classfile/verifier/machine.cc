#include "classfile/verifier/machine.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tenon::classfile::verifier {
namespace {

using Kind = Type::Kind;

std::string ListOf(std::span<const Type> types) {
  std::string list;
  for (const Type& type : types) {
    list += (list.empty() ? " " : ", ") + type.ToString();
  }
  return list;
}

}  // namespace

void Machine::Enter(const MethodInfo& method) {
  method_ = &method;
  bci_ = 0;
  has_executed_ = false;
  is_instruction_.assign(code().bytecode.size(), false);
  frame_.locals.clear();
  frame_.stack.clear();
  frame_.this_is_uninitialized =
      method.IsConstructor() && types_.self() != kObject;
  if (!method.Is(kAccStatic)) {
    SetLocal(0,
             frame_.this_is_uninitialized ? kUninitializedThis : types_.self());
  }
  Parameters::Iterator parameter = Parameters(method.descriptor).begin();
  for (; parameter != Parameters::End{}; ++parameter) {
    SetLocal(static_cast<uint32_t>(frame_.locals.size()),
             Type::FromDescriptor(*parameter));
  }
  result_ = Type::FromDescriptor(parameter.rest().substr(1));
}

Type Machine::ConstantType(uint32_t index) const {
  switch (pool().TagAt(index)) {
    case Tag::kInteger:
      return kInt;
    case Tag::kFloat:
      return Type(Kind::kFloat);
    case Tag::kLong:
      return Type(Kind::kLong);
    case Tag::kDouble:
      return Type(Kind::kDouble);
    case Tag::kString:
      return Type::Class("java/lang/String");
    case Tag::kClass:
      return file().major_version >= kJava5 ? Type::Class("java/lang/Class")
                                            : kTop;
    case Tag::kMethodHandle:
      return Type::Class("java/lang/invoke/MethodHandle");
    case Tag::kMethodType:
      return Type::Class("java/lang/invoke/MethodType");
    case Tag::kDynamic:
      return Type::FromDescriptor(pool().DynamicAt(index).descriptor);
    default:
      return kTop;
  }
}

void Machine::Push(Type type) {
  frame_.stack.push_back(type);
  if (type.takes_two_slots()) frame_.stack.push_back(kSecondHalf);
  if (frame_.stack.size() > code().max_stack) {
    Fail("Operand stack overflow", "Exceeded max stack size.");
  }
}

Type Machine::PopSlot() {
  if (frame_.stack.empty()) {
    Fail("Operand stack underflow", "Attempt to pop empty stack.");
    return kTop;
  }
  const Type type = frame_.stack.back();
  frame_.stack.pop_back();
  return type;
}

Type Machine::Pop(Type expected) {
  Type found = PopSlot();
  if (found.is(Kind::kSecondHalf)) found = PopSlot();
  if (!types_.IsAssignable(found, expected)) {
    BadOperand(found, expected.ToString());
  }
  return found;
}

Type Machine::PopReference() {
  const Type found = Pop(kTop);
  if (!found.is_reference()) BadOperand(found, "a reference type");
  return found;
}

// Gives null or an array type, even after a failure.
Type Machine::PopArray() {
  const Type found = Pop(kTop);
  if (found.is_array() || found == kNull) return found;
  BadOperand(found, "an array type");
  return kNull;
}

void Machine::SetLocal(uint32_t index, Type type) {
  std::vector<Type>& locals = frame_.locals;
  const uint32_t end = index + (type.takes_two_slots() ? 2 : 1);
  if (end > locals.size()) locals.resize(end);
  // Overwriting half of a long or double spoils the other half.
  if (locals[index].is(Kind::kSecondHalf)) locals[index - 1] = kTop;
  if (locals[end - 1].takes_two_slots()) locals[end] = kTop;
  locals[end - 1] = kSecondHalf;
  locals[index] = type;
  locals_changed_ = true;
}

void Machine::Replace(Type from, Type to) {
  std::ranges::replace(frame_.stack, from, to);
  for (Type& local : frame_.locals) {
    if (local != from) continue;
    local = to;
    locals_changed_ = true;
  }
}

void Machine::BadOperand(Type found, std::string_view expected) {
  Fail("Bad type on operand stack", "Type {} is not assignable to {}",
       {found.ToString(), expected});
}

void Machine::Fail(std::string_view problem, std::string_view reason,
                   MessageArguments arguments) {
  if (!ok()) return;
  std::string message = FormatMessage(
      "{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n",
      {problem, file().name, method_->name, method_->descriptor, bci_,
       OpcodeName(static_cast<Opcode>(code().bytecode[bci_]))});
  if (!reason.empty()) {
    message += "  Reason:\n    " + FormatMessage(reason, arguments) + '\n';
  }
  if (has_executed_) {
    message += "  Current Frame:\n    locals: {" + ListOf(frame_.locals) +
               " }\n    remaining stack: {" + ListOf(frame_.stack) + " }\n";
  }
  failure_ = {VerifyFailure::Kind::kVerifyError, message};
}

void Machine::FailFormat(std::string_view problem, MessageArguments arguments) {
  if (!ok()) return;
  failure_ = {
      VerifyFailure::Kind::kClassFormatError,
      FormatMessage(problem, arguments) + " in method '" +
          ExternalMethodName(file().name, method_->name, method_->descriptor) +
          "'"};
}

std::optional<VerifyFailure> Machine::failure() const {
  if (!types_.has_failed()) return failure_;
  return VerifyFailure{VerifyFailure::Kind::kLoadFailed,
                       std::string(types_.unloadable())};
}

}  // namespace tenon::classfile::verifier
