// The VM's part of java.lang.foreign.Linker. Java has classified the arguments
// and taken structs apart, so only single values are moved here.

#ifndef TENON_VM_FOREIGN_LINKER_H_
#define TENON_VM_FOREIGN_LINKER_H_

#include <span>

#include "vm/reflection/native_table.h"

namespace tenon::vm::foreign {

std::span<const NativeClass> DowncallNatives();
std::span<const NativeClass> UpcallNatives();

}  // namespace tenon::vm::foreign

#endif  // TENON_VM_FOREIGN_LINKER_H_
