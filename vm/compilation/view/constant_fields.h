// Which fields the compiler may fold.

#ifndef TENON_VM_COMPILATION_VIEW_CONSTANT_FIELDS_H_
#define TENON_VM_COMPILATION_VIEW_CONSTANT_FIELDS_H_

#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

// Whether the field, of an object that other threads can see or of an
// initialised class, will never change.
bool IsConstantField(const Field& field);

// Whether it is `CallSite.target`, which is final and yet changes.
bool IsCallSiteTarget(const Field& field);

// Whether `method` may store into the field, as far as `final` goes.
bool MayUpdate(const Method& method, const Field& field);

// Whether no bytecode but an initialiser, and nothing in the VM, sets the final
// field. Reflection may.
bool IsSetOnce(const Field& field);

}  // namespace tenon::vm::compiler

#endif  // TENON_VM_COMPILATION_VIEW_CONSTANT_FIELDS_H_
