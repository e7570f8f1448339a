#include "base/memory_tracking.h"

#include <malloc.h>

#include <map>

#include "base/mutex.h"

namespace tenon {
namespace {

constinit Mutex mutex;

std::map<Address, Bytes>& Tables() TENON_REQUIRES(mutex) {
  static auto* tables = new std::map<Address, Bytes>;
  return *tables;
}

void CountBlock(void* block, int64_t sign) {
  if (!MemoryTracking::is_on || block == nullptr) return;
  MemoryTracking::block_bytes +=
      sign * static_cast<int64_t>(malloc_usable_size(block));
  MemoryTracking::block_count += sign;
}

}  // namespace

void MemoryTracking::AddTable(Address start, Bytes size) {
  const MutexLock lock(mutex);
  Tables()[start] = size;
}

void MemoryTracking::RemoveTable(Address start) {
  const MutexLock lock(mutex);
  Tables().erase(start);
}

void MemoryTracking::ForEachTable(FunctionRef<void(Address, Bytes)> visit) {
  const MutexLock lock(mutex);
  for (const auto& [start, size] : Tables()) visit(start, size);
}

void MemoryTracking::AddBlock(void* block) { CountBlock(block, 1); }

void MemoryTracking::RemoveBlock(void* block) { CountBlock(block, -1); }

}  // namespace tenon
