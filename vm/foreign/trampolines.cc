#include "vm/foreign/trampolines.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "base/check.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"

extern "C" void tenon_upcall_entry();

namespace tenon::vm::foreign {
namespace {

struct Cell {
  void (*entry)();
  void* datum;  // In a free cell, the next free one.
};

using Code = std::array<uint8_t, sizeof(Cell)>;
static_assert(kPageSize == Bytes(0xff9 + 7));
constexpr Code kCode = {0x4c, 0x8d, 0x15, 0xf9, 0x0f, 0,
                        0,                 // lea r10, [rip+0xff9]
                        0x41, 0xff, 0x22,  // jmp [r10]
                        0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc};

constinit Mutex mutex;
constinit Cell* first_free TENON_GUARDED_BY(mutex) = nullptr;

void ReportFreed() {
  Fatal("native code has called an upcall stub whose arena is closed");
}

void Free(Cell& cell) TENON_REQUIRES(mutex) {
  cell = {ReportFreed, std::exchange(first_free, &cell)};
}

void AddPages() TENON_REQUIRES(mutex) {
  constexpr size_t kCount = kPageSize.count() / sizeof(Cell);
  VirtualMemory pages = VirtualMemory::Allocate(kPageSize * 2);
  if (!pages) return;
  std::fill_n(pages.start().As<Code>(), kCount, kCode);
  if (mprotect(pages.start().As(), kPageSize.count(), PROT_READ | PROT_EXEC) !=
      0) {
    return;
  }
  for (Cell& cell :
       std::span((pages.Release() + kPageSize).As<Cell>(), kCount)) {
    Free(cell);
  }
}

}  // namespace

Address MakeTrampoline(void* datum) {
  const MutexLock lock(mutex);
  if (first_free == nullptr) AddPages();
  if (first_free == nullptr) return {};
  Cell* cell = std::exchange(first_free, static_cast<Cell*>(first_free->datum));
  *cell = {tenon_upcall_entry, datum};
  return Address(cell) - kPageSize;
}

void* FreeTrampoline(Address trampoline) {
  const MutexLock lock(mutex);
  Cell& cell = *(trampoline + kPageSize).As<Cell>();
  void* datum = cell.datum;
  Free(cell);
  return datum;
}

}  // namespace tenon::vm::foreign
