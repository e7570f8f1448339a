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

namespace tenon::vm::foreign {
namespace {

using Cell = jni::UpcallCell;

using Code = std::array<uint8_t, sizeof(Cell)>;
static_assert(kPageSize == Bytes(0xff9 + 7));
constexpr Code kCode = {0x4c, 0x8d, 0x15, 0xf9, 0x0f, 0,
                        0,                 // lea r10, [rip+0xff9]
                        0x41, 0xff, 0x22,  // jmp [r10]
                        0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc};

constexpr size_t kCellsInPage = kPageSize.count() / sizeof(Cell);

constinit Mutex mutex;
// Null if the newest page has none left.
constinit Cell* first_unused TENON_GUARDED_BY(mutex) = nullptr;

void ReportFreed() {
  Fatal("native code has called an upcall stub whose arena is closed");
}

Address AddressOf(void (*function)()) {
  return Address(reinterpret_cast<uintptr_t>(function));
}

Cell& CellOf(Address trampoline) {
  return *(trampoline + kPageSize).As<Cell>();
}

Cell* NewPages() {
  VirtualMemory pages = VirtualMemory::Allocate(kPageSize * 2);
  if (!pages) return nullptr;
  std::fill_n(pages.start().As<Code>(), kCellsInPage, kCode);
  if (mprotect(pages.start().As(), kPageSize.count(), PROT_READ | PROT_EXEC) !=
      0) {
    return nullptr;
  }
  return (pages.Release() + kPageSize).As<Cell>();
}

}  // namespace

Address MakeTrampoline(jni::UpcallTarget* datum) {
  const MutexLock lock(mutex);
  Cell* cell = first_unused != nullptr ? first_unused : NewPages();
  if (cell == nullptr) return {};
  cell->target = datum;
  cell->entry = AddressOf(tenon_upcall_entry);
  const Address next(cell + 1);
  first_unused = next != next.AlignDown(kPageSize) ? cell + 1 : nullptr;
  return Address(cell) - kPageSize;
}

void RedirectTrampoline(Address trampoline, Address stub) {
  Address general = AddressOf(tenon_upcall_entry);
  CellOf(trampoline).entry.compare_exchange_strong(general, stub);
}

jni::UpcallTarget* FreeTrampoline(Address trampoline) {
  const MutexLock lock(mutex);
  CellOf(trampoline).entry = AddressOf(ReportFreed);
  jni::UpcallTarget* datum = std::exchange(CellOf(trampoline).target, nullptr);
  const Address code = trampoline.AlignDown(kPageSize);
  if (std::ranges::all_of(
          std::span((code + kPageSize).As<Cell>(), kCellsInPage),
          [](const Cell& cell) {
            return cell.entry.load() == AddressOf(ReportFreed);
          })) {
    VirtualMemory::Uncommit(code, kPageSize * 2);
  }
  return datum;
}

}  // namespace tenon::vm::foreign
