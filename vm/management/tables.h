// The natives of the modules java.management and jdk.management.

#ifndef TENON_VM_MANAGEMENT_TABLES_H_
#define TENON_VM_MANAGEMENT_TABLES_H_

#include <span>

#include "vm/reflection/native_table.h"

namespace tenon::vm::management {

std::span<const NativeClass> DiagnosticNatives();
std::span<const NativeClass> MemoryNatives();
std::span<const NativeClass> PerfDataNatives();
std::span<const NativeClass> RuntimeNatives();
std::span<const NativeClass> ThreadNatives();

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_TABLES_H_
