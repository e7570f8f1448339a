// The generic signatures of local variables, which only a debugger reads.

#ifndef TENON_VM_AGENTS_VARIABLE_TYPES_H_
#define TENON_VM_AGENTS_VARIABLE_TYPES_H_

#include "classfile/class_file.h"
#include "vm/core/metadata.h"

namespace tenon::vm::agents {

using VariableTable = classfile::Table<classfile::LocalVariable>;

// The first LocalVariableTypeTable of code that still lies in its class file.
VariableTable FindVariableTypes(const classfile::Code& code,
                                const classfile::ConstantPool& pool);

// For any method that has code.
VariableTable VariableTypesOf(const Method& method);

}  // namespace tenon::vm::agents

#endif  // TENON_VM_AGENTS_VARIABLE_TYPES_H_
