// An account of the memory that no component counts by itself. It is kept only
// once it has been started. Thread-safe.

#ifndef TENON_BASE_MEMORY_TRACKING_H_
#define TENON_BASE_MEMORY_TRACKING_H_

#include <atomic>
#include <cstdint>

#include "base/function_ref.h"
#include "base/units.h"

namespace tenon {

struct MemoryTracking {
  // VirtualMemory::Allocate and the destructor report to these.
  static void AddTable(Address start, Bytes size);
  static void RemoveTable(Address start);
  static void ForEachTable(FunctionRef<void(Address start, Bytes size)> visit);

  // A block of the C library that is handed to the program, or is about to be
  // freed for it. It may be null.
  static void AddBlock(void* block);
  static void RemoveBlock(void* block);

  // Set it before there is a second thread.
  static constinit inline bool is_on = false;
  static constinit inline std::atomic<int64_t> block_bytes = 0;
  static constinit inline std::atomic<int64_t> block_count = 0;
};

}  // namespace tenon

#endif  // TENON_BASE_MEMORY_TRACKING_H_
