// How a higher layer has a say in what a class is made from: an agent changes
// its bytes, and an archive has it parsed and verified already.

#ifndef TENON_VM_CLASSES_CLASS_FILTER_H_
#define TENON_VM_CLASSES_CLASS_FILTER_H_

#include <span>

#include "base/arena.h"
#include "base/function_ref.h"
#include "classfile/class_file.h"
#include "vm/classes/class_loading.h"

namespace tenon::vm {

struct ParsedClass {
  const classfile::ClassFile* file = nullptr;
  const classfile::VerificationRecord* verification = nullptr;
};

// Returns null if it throws.
using ClassParser =
    FunctionRef<const classfile::ClassFile*(const ClassDefinition&)>;

// Returns no file if it leaves the class to the next filter, or if it throws.
// `arena` lasts as long as the class.
using ClassFilter = ParsedClass (*)(Thread& thread,
                                    const ClassDefinition& definition,
                                    Arena& arena, ClassParser parse);

// For boot. The list lasts, and is in the order in which they are to be asked.
void SetClassFilters(std::span<const ClassFilter> filters);

// The first file that a filter gives, or else that of `parse`. None if it
// throws.
ParsedClass FilterClass(Thread& thread, const ClassDefinition& definition,
                        Arena& arena, ClassParser parse);

}  // namespace tenon::vm

#endif  // TENON_VM_CLASSES_CLASS_FILTER_H_
