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

CodeCache::Indices CodeCache::Search(Address return_address) const {
  const std::span offsets(entry_offsets_.start().As<const uint32_t>(),
                          all().size());
  const size_t offset = (return_address - executable_).count();
  const auto index = static_cast<uint32_t>(
      std::ranges::lower_bound(offsets, offset) - offsets.begin() - 1);
  const std::vector<Safepoint>& safepoints = all()[index]->method().safepoints;
  const size_t wanted = offset - offsets[index];
  const auto found = std::ranges::lower_bound(safepoints, wanted, {},
                                              &Safepoint::return_offset);
  TENON_CHECK(found != safepoints.end() && found->return_offset == wanted);
  return {index, static_cast<uint32_t>(found - safepoints.begin())};
}

CodeCache::Place CodeCache::Find(Address return_address) {
  std::atomic<Indices>& recent = recent_[return_address.value() % kRecentCount];
  for (Indices guess = recent.load(std::memory_order_acquire);;) {
    InstalledCode& code = *all()[guess.code];
    const std::vector<Safepoint>& safepoints = code.method().safepoints;
    if (guess.safepoint < safepoints.size() &&
        code.entry() + Bytes(safepoints[guess.safepoint].return_offset) ==
            return_address) {
      return {code, safepoints[guess.safepoint]};
    }
    guess = Search(return_address);
    recent.store(guess, std::memory_order_release);
  }
}

}  // namespace tenon::jit
