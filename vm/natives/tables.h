// The natives that this package defines, a table for each source file.

#ifndef TENON_VM_NATIVES_TABLES_H_
#define TENON_VM_NATIVES_TABLES_H_

#include <span>

#include "vm/reflection/native_table.h"

namespace tenon::vm {

std::span<const NativeClass> ArrayNatives();
std::span<const NativeClass> ClassNatives();
std::span<const NativeClass> ClassLoaderNatives();
std::span<const NativeClass> ConstantPoolNatives();
std::span<const NativeClass> ModuleNatives();
std::span<const NativeClass> ObjectNatives();
std::span<const NativeClass> ReflectionNatives();
std::span<const NativeClass> ScopedMemoryNatives();
std::span<const NativeClass> StackTraceNatives();
std::span<const NativeClass> StackWalkerNatives();
std::span<const NativeClass> SystemNatives();
std::span<const NativeClass> UnsafeNatives();

}  // namespace tenon::vm

#endif  // TENON_VM_NATIVES_TABLES_H_
