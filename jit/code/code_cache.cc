#include "jit/code/code_cache.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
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
// No two methods share one.
constexpr Bytes kGranule = kAlignment * 2;

Bytes SizeOfData(const CompiledMethod& method) {
  return (Bytes(kWordSize) * method.data.size()).AlignUp(kAlignment);
}

Address AddressOf(void* mapping) {
  return mapping != MAP_FAILED ? Address(mapping) : Address();
}

void Unmap(Address start, Bytes size) {
  if (!start.is_null()) munmap(start.As(), size.count());
}

// Two views of the same pages. Either may be null.
std::pair<Address, Address> MapTwice(Bytes size) {
  const auto map = [size](int flags, int file) {
    return AddressOf(mmap(nullptr, size.count(), PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_NORESERVE | flags, file, 0));
  };
  const Address first = map(MAP_ANONYMOUS, -1);
  if (first.is_null()) return {};
  // Remapping none of a shared mapping makes a second one of the same pages.
  const Address second =
      AddressOf(mremap(first.As(), 0, size.count(), MREMAP_MAYMOVE));
  if (!second.is_null()) return {first, second};

  // Valgrind refuses that. A file is the second choice, as `ulimit -f` caps it.
  Unmap(first, size);
  const int file = memfd_create("tenon-code", MFD_CLOEXEC);
  if (file < 0) return {};
  std::pair<Address, Address> views;
  if (ftruncate(file, static_cast<off_t>(size.count())) == 0) {
    views.first = map(0, file);
    if (!views.first.is_null()) views.second = map(0, file);
  }
  close(file);
  return views;
}

}  // namespace

Address InstalledCode::CallTarget(uint32_t return_offset) const {
  int32_t distance = 0;
  std::memcpy(&distance, OperandBefore(return_offset), sizeof(distance));
  return Address(entry_.value() + return_offset + distance);
}

// The displacement lies within one aligned word, so one store changes all of
// it. A processor may go on using the old one for a while, as with any other
// data.
void InstalledCode::SetCallTarget(uint32_t return_offset,
                                  Address target) const {
  const auto distance =
      static_cast<int32_t>(target.value() - entry_.value() - return_offset);
  const Address operand(OperandBefore(return_offset));
  const size_t within = operand.value() % sizeof(uint64_t);
  std::atomic_ref word(*(operand - Bytes(within)).As<uint64_t>());
  uint64_t bits = word.load();
  std::memcpy(reinterpret_cast<char*>(&bits) + within, &distance,
              sizeof(distance));
  word.store(bits);
}

std::unique_ptr<CodeCache> CodeCache::Create(Bytes capacity) {
  const size_t size = capacity.count();
  const auto [writable, executable] = MapTwice(capacity);
  if (writable.is_null()) return nullptr;
  std::unique_ptr<CodeCache> cache(
      new CodeCache(executable, writable, capacity));
  if (executable.is_null() || !cache->owners_ ||
      mprotect(executable.As(), size, PROT_READ | PROT_EXEC) != 0) {
    return nullptr;
  }
  return cache;
}

CodeCache::CodeCache(Address executable, Address writable, Bytes capacity)
    : executable_(executable),
      writable_(writable),
      capacity_(capacity),
      holes_{{Bytes(0), capacity}},
      owners_(VirtualMemory::Allocate(
          Bytes(capacity / kGranule * sizeof(void*)).AlignUp(kPageSize))) {}

CodeCache::~CodeCache() {
  for (InstalledCode* code : OwnersOf({Bytes(0), high_water_})) {
    if (code != nullptr) Remove(code);
  }
  Unmap(executable_, capacity_);
  Unmap(writable_, capacity_);
}

// The copy is made before the fork, as afterwards the parent runs on. The C
// library may run the handlers for two forks at once.
void CodeCache::CopyForForks() {
  static constinit const CodeCache* cache = nullptr;
  static constinit thread_local std::pair<Address, Address> copy;
  cache = this;
  const auto make = [] {
    copy = MapTwice(cache->capacity_);
    if (copy.first.is_null()) return;
    std::memcpy(copy.first.As(), cache->writable_.As(),
                cache->high_water_.count());
  };
  const auto drop = [] {
    Unmap(copy.first, cache->capacity_);
    Unmap(copy.second, cache->capacity_);
  };
  // A child that gets no copy is left no code: it may only be about to exec.
  const auto adopt = [] {
    const size_t size = cache->capacity_.count();
    const auto replace = [size](Address old, Address view, int protection) {
      if (view.is_null() || mprotect(view.As(), size, protection) != 0 ||
          mremap(view.As(), size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
                 old.As()) == MAP_FAILED) {
        mprotect(old.As(), size, PROT_NONE);
      }
    };
    replace(cache->writable_, copy.first, PROT_READ | PROT_WRITE);
    replace(cache->executable_, copy.second, PROT_READ | PROT_EXEC);
  };
  TENON_CHECK(pthread_atfork(make, drop, adopt) == 0);
}

// The lowest hole that fits, which keeps the touched pages few.
std::optional<CodeCache::Block> CodeCache::Allocate(Bytes size) {
  const auto hole = std::ranges::find_if(
      holes_, [size](const auto& entry) { return entry.second >= size; });
  if (hole == holes_.end()) return std::nullopt;
  const auto [begin, room] = *hole;
  holes_.erase(hole);
  if (room > size) holes_.emplace(begin + size, room - size);
  used_ += size;
  high_water_ = std::max(high_water_, begin + size);
  return Block{begin, size};
}

void CodeCache::Free(Block block) {
  used_ -= block.size;
  auto above = holes_.lower_bound(block.begin);
  if (above != holes_.end() && above->first == block.begin + block.size) {
    block.size += above->second;
    above = holes_.erase(above);
  }
  if (above != holes_.begin()) {
    if (auto& [begin, size] = *std::prev(above); begin + size == block.begin) {
      size += block.size;
      return;
    }
  }
  holes_.emplace(block.begin, block.size);
}

std::span<InstalledCode*> CodeCache::OwnersOf(Block block) const {
  return {owners_.start().As<InstalledCode*>() + block.begin / kGranule,
          block.size / kGranule};
}

InstalledCode* CodeCache::Install(std::unique_ptr<InstalledCode> code,
                                  FunctionRef<uint64_t(const Datum&)> link) {
  CompiledMethod& method = code->method_;
  const Bytes size(method.instructions.size());
  const std::optional<Block> block =
      Allocate((SizeOfData(method) + size).AlignUp(kGranule));
  if (!block) return nullptr;

  const Bytes entry = block->begin + SizeOfData(method);
  code->entry_ = executable_ + entry;
  code->size_ = size;
  code->data_end_ = (writable_ + entry).As<uint64_t>();
  std::ranges::copy(std::exchange(method.instructions, {}),
                    (writable_ + entry).As<uint8_t>());
  for (uint32_t word = 0; const Datum& datum : method.data) {
    code->datum(word++) = link(datum);
  }
  std::erase_if(method.operands, [&](const Operand& operand) {
    if (operand.datum.kind == Datum::Kind::kMethod) return false;
    const auto bits = static_cast<uint32_t>(link(operand.datum));
    std::memcpy(code->OperandBefore(operand.end_offset), &bits, sizeof(bits));
    return true;
  });
  method.operands.shrink_to_fit();
  method.records.shrink_to_fit();
  method.safepoints.shrink_to_fit();
  method.data.shrink_to_fit();
  method.assumptions.shrink_to_fit();
  std::ranges::fill(OwnersOf(*block), code.get());
  return code.release();
}

void CodeCache::Remove(InstalledCode* code) {
  const Bytes data = SizeOfData(code->method());
  const Block block = {code->entry() - executable_ - data,
                       (data + code->size()).AlignUp(kGranule)};
  std::ranges::fill(OwnersOf(block), nullptr);
  Free(block);
  delete code;
}

InstalledCode* CodeCache::CodeAt(Address pc) const {
  if (pc < executable_ || pc >= executable_ + capacity_) return nullptr;
  InstalledCode* code = OwnersOf({pc - executable_, kGranule}).front();
  return code != nullptr && pc >= code->entry() &&
                 pc < code->entry() + code->size()
             ? code
             : nullptr;
}

// A call may be the last instruction, so these look at its last byte.

std::optional<CodeCache::Place> CodeCache::TryFind(
    Address return_address) const {
  if (return_address <= executable_ ||
      return_address > executable_ + capacity_) {
    return std::nullopt;
  }
  InstalledCode* code =
      OwnersOf({return_address - executable_ - Bytes(1), kGranule}).front();
  if (code == nullptr) return std::nullopt;
  const std::vector<Safepoint>& safepoints = code->method().safepoints;
  const size_t wanted = (return_address - code->entry()).count();
  const auto found = std::ranges::lower_bound(safepoints, wanted, {},
                                              &Safepoint::return_offset);
  if (found == safepoints.end() || found->return_offset != wanted) {
    return std::nullopt;
  }
  return Place{*code, *found};
}

CodeCache::Place CodeCache::Find(Address return_address) {
  InstalledCode& code =
      *OwnersOf({return_address - executable_ - Bytes(1), kGranule}).front();
  const std::vector<Safepoint>& safepoints = code.method().safepoints;
  const size_t wanted = (return_address - code.entry()).count();

  std::atomic<uint32_t>& recent =
      recent_[return_address.value() % kRecentCount];
  if (const uint32_t guess = recent.load(std::memory_order_relaxed);
      guess < safepoints.size() && safepoints[guess].return_offset == wanted) {
    return {code, safepoints[guess]};
  }
  const std::optional<Place> found = TryFind(return_address);
  if (!found) Fatal("no safepoint is at a return address in compiled code");
  recent.store(static_cast<uint32_t>(&found->safepoint - safepoints.data()),
               std::memory_order_relaxed);
  return *found;
}

}  // namespace tenon::jit
