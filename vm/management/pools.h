// Memory pools and their managers, as java.lang.management sees them. Both are
// numbered: the collector's come first, then metadata, then compiled code.

#ifndef TENON_VM_MANAGEMENT_POOLS_H_
#define TENON_VM_MANAGEMENT_POOLS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "vm/core/handle.h"
#include "vm/memory/memory.h"
#include "vm/memory/statistics.h"

namespace tenon::vm::management {

size_t CountHeapPools();
size_t CountPools();
const char* NameOfPool(size_t pool);
memory::Usage UsageOfPool(size_t pool);
memory::Usage PeakOfPool(size_t pool);
void ResetPeakOfPool(size_t pool);

size_t CountCollectors();
size_t CountManagers();
const char* NameOfManager(size_t manager);
bool Manages(size_t manager, size_t pool);

// These return null if they throw.

// The bean, of which Java makes one for each.
Ref PoolBean(Thread& thread, size_t pool);
Ref ManagerBean(Thread& thread, size_t manager);

// A java.lang.management.MemoryUsage.
Ref NewUsage(Thread& thread, memory::Usage usage, Bytes initial = Bytes(0));
// A com.sun.management.GcInfo.
Ref NewCollectionInfo(Thread& thread, Handle builder,
                      const memory::Collection& collection);

}  // namespace tenon::vm::management

#endif  // TENON_VM_MANAGEMENT_POOLS_H_
