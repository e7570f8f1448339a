#include "jit/code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/check.h"
#include "base/function_ref.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "jit/code/compiled_method.h"

namespace tenon::jit {
namespace {

// Data and instructions never share a cache line, or a write to the one would
// look to the processor like a change to the other.
constexpr Bytes kAlignment(kCacheLineSize);

Address AddressOf(void* mapping) {
  return mapping != MAP_FAILED ? Address(mapping) : Address();
}

void Unmap(Address start, Bytes size) {
  if (!start.is_null()) munmap(start.As(), size.count());
}

}  // namespace

const Safepoint& InstalledCode::SafepointAt(Address return_address) const {
  const size_t offset = (return_address - entry_).count();
  const auto found = std::ranges::lower_bound(method_.safepoints, offset, {},
                                              &Safepoint::return_offset);
  TENON_CHECK(found != method_.safepoints.end() &&
              found->return_offset == offset);
  return *found;
}

std::unique_ptr<CodeCache> CodeCache::Create(Bytes capacity) {
  const size_t size = capacity.count();
  const Address writable =
      AddressOf(mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (writable.is_null()) return nullptr;
  // Remapping none of a shared mapping makes a second one of the same pages.
  const Address executable =
      AddressOf(mremap(writable.As(), 0, size, MREMAP_MAYMOVE));
  std::unique_ptr<CodeCache> cache(
      new CodeCache(executable, writable, capacity));
  if (executable.is_null() || !cache->codes_ || !cache->entry_offsets_ ||
      mprotect(executable.As(), size, PROT_READ | PROT_EXEC) != 0) {
    return nullptr;
  }
  return cache;
}

CodeCache::CodeCache(Address executable, Address writable, Bytes capacity)
    : executable_(executable),
      writable_(writable),
      capacity_(capacity),
      codes_(VirtualMemory::Allocate(
          Bytes(capacity / kAlignment * sizeof(void*)).AlignUp(kPageSize))),
      entry_offsets_(VirtualMemory::Allocate(
          Bytes(capacity / kAlignment * sizeof(uint32_t)).AlignUp(kPageSize))) {
}

CodeCache::~CodeCache() {
  for (const InstalledCode* code : all()) delete code;
  Unmap(executable_, capacity_);
  Unmap(writable_, capacity_);
}

InstalledCode* CodeCache::Install(std::unique_ptr<InstalledCode> code,
                                  FunctionRef<uint64_t(const Datum&)> link) {
  CompiledMethod& method = code->method_;
  const Bytes entry =
      used_ + (Bytes(kWordSize) * method.data.size()).AlignUp(kAlignment);
  const Bytes size(method.instructions.size());
  if (entry + size > capacity_) return nullptr;
  used_ = (entry + size).AlignUp(kAlignment);

  code->entry_ = executable_ + entry;
  code->size_ = size;
  code->data_end_ = (writable_ + entry).As<uint64_t>();
  std::ranges::copy(std::exchange(method.instructions, {}),
                    (writable_ + entry).As<uint8_t>());
  for (uint32_t word = 0; const Datum& datum : method.data) {
    code->datum(word++) = link(datum);
  }
  method.records.shrink_to_fit();
  method.safepoints.shrink_to_fit();
  method.data.shrink_to_fit();
  method.assumptions.shrink_to_fit();

  const size_t index = count_.load(std::memory_order_relaxed);
  codes_.start().As<InstalledCode*>()[index] = code.get();
  entry_offsets_.start().As<uint32_t>()[index] =
      static_cast<uint32_t>(entry.count());
  count_.store(index + 1, std::memory_order_release);
  return code.release();
}

InstalledCode& CodeCache::Find(Address pc) const {
  const std::span<InstalledCode* const> codes = all();
  const std::span offsets(entry_offsets_.start().As<const uint32_t>(),
                          codes.size());
  const auto next =
      std::ranges::lower_bound(offsets, (pc - executable_).count());
  return *codes[next - offsets.begin() - 1];
}

}  // namespace tenon::jit
