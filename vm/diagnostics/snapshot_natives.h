#ifndef TENON_VM_DIAGNOSTICS_SNAPSHOT_NATIVES_H_
#define TENON_VM_DIAGNOSTICS_SNAPSHOT_NATIVES_H_

#include <span>

#include "vm/reflection/native_table.h"

namespace tenon::vm {

// Those of Thread that give another thread's stack.
std::span<const NativeClass> ThreadSnapshotNatives();

}  // namespace tenon::vm

#endif  // TENON_VM_DIAGNOSTICS_SNAPSHOT_NATIVES_H_
