// What the user says about particular methods, with -XX:CompileCommand and its
// kin. The commands and the patterns are HotSpot's.

#ifndef TENON_VM_COMPILATION_CODE_DIRECTIVES_H_
#define TENON_VM_COMPILATION_CODE_DIRECTIVES_H_

#include "base/flag_table.h"
#include "classfile/class_file.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

void AddDirectiveFlags(FlagTable& flags);

// Whether the method is neither to be compiled nor inlined.
bool IsExcluded(const Method* method);

// The method's annotations, with those that the directives amount to. Archived
// code is used only if its methods have the annotations that it was made with,
// so none is used that has inlined an excluded method.
classfile::VmAnnotations AnnotationsOf(const Method* method);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_CODE_DIRECTIVES_H_
