#include "vm/compilation/reuse/public_values.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"

namespace tenon::vm::compiler {
namespace {

using classfile::Instruction;
using classfile::Opcode;
using classfile::Tag;

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

// How the names of a class of the JDK, and of its field, begin. Method handles
// and variable handles come down to plain accesses only if these fold.
struct LayoutField {
  std::string_view holder;
  std::string_view name;
};
constexpr LayoutField kLayoutFields[] = {
    {"java/lang/Class", "modifiers"},
    {"java/lang/Class", "primitive"},
    {"java/lang/StringUTF16", "HI_BYTE_SHIFT"},
    {"java/lang/StringUTF16", "LO_BYTE_SHIFT"},
    {"java/lang/invoke/DirectMethodHandle$", "fieldOffset"},
    {"java/lang/invoke/DirectMethodHandle$", "staticOffset"},
    {"java/lang/invoke/VarHandle", "abase"},
    {"java/lang/invoke/VarHandle", "ashift"},
    {"java/lang/invoke/VarHandle", "be"},
    {"java/lang/invoke/VarHandle", "fieldOffset"},
    {"java/lang/invoke/VarHandle$Access", ""},
    {"java/util/concurrent/ConcurrentHashMap", "ASHIFT"},
    {"java/util/concurrent/atomic/Atomic", "offset"},
    {kUnsafe, "ADDRESS_SIZE"},
    {kUnsafe, "ARRAY_"},
    {"jdk/internal/reflect/DirectMethodHandleAccessor", ""},
    {"jdk/internal/util/ArraysSupport", "LOG2_"},
    {"jdk/internal/vm/ContinuationSupport", "SUPPORTED"},
    {"sun/misc/Unsafe", "ARRAY_"},
};

// What a class's initialiser does just before it first sets a static field.
struct Initialization {
  std::optional<Instruction> producer;  // Of the value.
  // Of the length of the first array that it made since it set another field.
  std::optional<Instruction> length_producer;
};

Initialization InitializationOf(const Field& field) {
  const Class& klass = *field.holder;
  if (klass.initializer == nullptr) return {};
  const classfile::Code* code = klass.initializer->info->code;
  if (code == nullptr) return {};
  Initialization found;
  for (const Instruction at : classfile::Instructions(code->bytecode)) {
    const Opcode opcode = at.opcode();
    if (opcode == Opcode::kPutstatic) {
      if (klass.pool().MemberRefAt(at.pool_index()).name ==
          field.name->view()) {
        return found;
      }
      found.length_producer.reset();
    } else if ((opcode == Opcode::kNewarray || opcode == Opcode::kAnewarray) &&
               !found.length_producer) {
      found.length_producer = found.producer;
    }
    if (opcode != Opcode::kL2i && opcode != Opcode::kI2l) found.producer = at;
  }
  return {};
}

bool IsInPool(const classfile::ConstantPool& pool, uint16_t index,
              jit::Value value) {
  const Tag tag = pool.TagAt(index);
  if (tag == Tag::kInteger || tag == Tag::kFloat) {
    return !jit::IsWide(value.type) &&
           pool.IntegerAt(index) == static_cast<int32_t>(value.bits);
  }
  return (tag == Tag::kLong || tag == Tag::kDouble) &&
         pool.LongAt(index) == value.bits;
}

bool Pushes(const Class& klass, std::optional<Instruction> at,
            jit::Value value) {
  if (!at) return false;
  const Opcode opcode = at->opcode();
  if (InRange(opcode, Opcode::kLdc, Opcode::kLdc2W)) {
    return IsInPool(klass.pool(), at->pool_index(), value);
  }
  return (InRange(opcode, Opcode::kIconstM1, Opcode::kIconst5) ||
          InRange(opcode, Opcode::kBipush, Opcode::kSipush)) &&
         value.type == jit::Type::kInt &&
         at->int_constant() == static_cast<int32_t>(value.bits);
}

bool AsksForLayout(const Class& klass, std::optional<Instruction> at) {
  if (!at || (at->opcode() != Opcode::kInvokevirtual &&
              at->opcode() != Opcode::kGetstatic)) {
    return false;
  }
  const classfile::MemberRef member =
      klass.pool().MemberRefAt(at->pool_index());
  return klass.pool().ClassNameAt(member.class_index) == kUnsafe &&
         (member.name == "objectFieldOffset" ||
          member.name == "arrayBaseOffset" ||
          member.name == "arrayIndexScale" ||
          member.name.starts_with("ARRAY_"));
}

bool IsLayoutField(const Field& field) {
  return field.holder->is_jdk &&
         std::ranges::any_of(kLayoutFields, [&](const LayoutField& known) {
           return field.holder->name->view().starts_with(known.holder) &&
                  field.name->view().starts_with(known.name);
         });
}

bool IsPublicStatic(const Field& field, jit::Value value) {
  const Class& klass = *field.holder;
  if (const uint16_t index = field.info->constant_value_index; index != 0) {
    return IsInPool(klass.pool(), index, value);
  }
  const std::optional producer = InitializationOf(field).producer;
  return Pushes(klass, producer, value) ||
         (klass.is_jdk && AsksForLayout(klass, producer));
}

// Compilers declare an enum's constants in order.
bool IsOrdinalOf(const Field* constant, const Field& field, jit::Value value) {
  return constant != nullptr && constant->Is(classfile::kAccEnum) &&
         field.holder->name->view() == "java/lang/Enum" &&
         field.name->view() == "ordinal" &&
         value.bits == std::count_if<const Field*>(
                           constant->holder->fields.data(), constant,
                           [](const Field& earlier) {
                             return earlier.Is(classfile::kAccEnum);
                           });
}

}  // namespace

const Field* PublicValues::StaticThatHolds(jit::ObjectHandle object) const {
  const auto found = statics_.find(object);
  return found != statics_.end() ? found->second : nullptr;
}

bool PublicValues::AdmitField(const Method& method, uint32_t bci,
                              jit::ObjectHandle object, jit::Value value) {
  const Instruction access(method.info->code->bytecode, bci);
  const Field& field = *static_cast<const Field*>(
      method.holder->resolved[access.pool_index()].load());
  const bool is_of_literal = literals_.contains(object);
  if (value.type == jit::Type::kRef) {
    const jit::ObjectHandle held{static_cast<uintptr_t>(value.bits)};
    if (is_of_literal) literals_.insert(held);
    if (field.is_static()) statics_.try_emplace(held, &field);
    return true;
  }
  return is_of_literal ||
         (field.type == BasicType::kBoolean &&
          InRange(access.Next().opcode(), Opcode::kIfeq, Opcode::kIfne)) ||
         IsLayoutField(field) ||
         (field.is_static()
              ? IsPublicStatic(field, value)
              : IsOrdinalOf(StaticThatHolds(object), field, value));
}

bool PublicValues::AdmitLength(jit::ObjectHandle array,
                               jit::Value length) const {
  if (literals_.contains(array)) return true;
  const Field* field = StaticThatHolds(array);
  return field != nullptr &&
         Pushes(*field->holder, InitializationOf(*field).length_producer,
                length);
}

bool PublicValues::AdmitElement(jit::ObjectHandle array,
                                jit::Value element) const {
  return element.type == jit::Type::kRef || literals_.contains(array);
}

}  // namespace tenon::vm::compiler
