#include "vm/agents/variable_types.h"

#include <cstdint>

#include "vm/core/method_code.h"

namespace tenon::vm::agents {

// The parser has checked the layout, but the contents only from Java 5 on.
VariableTable FindVariableTypes(const classfile::Code& code,
                                const classfile::ConstantPool& pool) {
  constexpr size_t kHeadSize = 6;  // An attribute's name and length.
  const uint8_t* at = std::to_address(code.bytecode.end());
  at += classfile::Table<classfile::ExceptionHandler>(at).bytes().size();
  const uint16_t count = classfile::ReadU2(at);
  at += sizeof(count);
  for (uint16_t i = 0; i < count; ++i) {
    const uint32_t length = classfile::ReadU4(at + sizeof(uint16_t));
    if (pool.Utf8At(classfile::ReadU2(at)) == "LocalVariableTypeTable") {
      return VariableTable(at + kHeadSize);
    }
    at += kHeadSize + length;
  }
  return {};
}

VariableTable VariableTypesOf(const Method& method) {
  const classfile::Code& code = *method.info->code;
  if (method.is_replaced) {
    return static_cast<const ReplacementCode&>(code).variable_types;
  }
  if (method.holder->file->major_version < classfile::kJava5) return {};
  return FindVariableTypes(code, method.holder->pool());
}

}  // namespace tenon::vm::agents
