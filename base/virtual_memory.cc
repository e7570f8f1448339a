#include "base/virtual_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "base/check.h"
#include "base/memory_tracking.h"

namespace tenon {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

void Unmap(Address start, Bytes size) {
  if (size > Bytes(0)) munmap(start.As(), size.count());
}

}  // namespace

VirtualMemory VirtualMemory::Map(Bytes size, Bytes alignment, int protection) {
  size = size.AlignUp(kPageSize);
  const Bytes padded = size + alignment - kPageSize;
  void* mapping = mmap(nullptr, padded.count(), protection, kAnonymous, -1, 0);
  if (mapping == MAP_FAILED) return {};
  const Address raw(mapping);
  const Address start = raw.AlignUp(alignment);
  Unmap(raw, start - raw);
  Unmap(start + size, (raw + padded) - (start + size));
  return {start, size};
}

VirtualMemory VirtualMemory::Reserve(Bytes size, Bytes alignment) {
  return Map(size, alignment, PROT_NONE);
}

VirtualMemory VirtualMemory::Allocate(Bytes size, Bytes alignment) {
  VirtualMemory table = Map(size, alignment, PROT_READ | PROT_WRITE);
  if (MemoryTracking::is_on && table) {
    MemoryTracking::AddTable(table.start_, table.size_);
  }
  return table;
}

VirtualMemory VirtualMemory::MapFile(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  struct stat status = {};
  void* mapping =
      fstat(file, &status) == 0
          ? mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
          : MAP_FAILED;
  close(file);
  if (mapping == MAP_FAILED) return {};
  return {Address(mapping), Bytes(status.st_size)};
}

VirtualMemory::~VirtualMemory() {
  if (!*this) return;
  if (MemoryTracking::is_on) MemoryTracking::RemoveTable(start_);
  Unmap(start_, size_);
}

bool VirtualMemory::Commit(Address start, Bytes size) {
  return mprotect(start.As(), size.count(), PROT_READ | PROT_WRITE) == 0;
}

void VirtualMemory::Uncommit(Address start, Bytes size) {
  TENON_CHECK(mmap(start.As(), size.count(), PROT_NONE, kAnonymous | MAP_FIXED,
                   -1, 0) != MAP_FAILED);
}

void VirtualMemory::Discard(Address start, Bytes size) {
  TENON_CHECK(madvise(start.As(), size.count(), MADV_DONTNEED) == 0);
}

void VirtualMemory::Pretouch(Address start, Bytes size) {
  // MADV_POPULATE_WRITE, since Linux 5.14, spares a trap for each page.
  constexpr int kPopulateWrite = 23;
  if (madvise(start.As(), size.count(), kPopulateWrite) == 0) return;
  for (Address page = start; page < start + size; page += kPageSize) {
    // It is a write whatever the byte is, and disturbs no other thread's.
    char zero = 0;
    page.As<std::atomic<char>>()->compare_exchange_strong(zero, 0);
  }
}

void VirtualMemory::AdviseHugePages(Address start, Bytes size) {
  // Only advice: a kernel without transparent huge pages refuses it.
  madvise(start.As(), size.count(), MADV_HUGEPAGE);
}

void VirtualMemory::AdviseSmallPages(Address start, Bytes size) {
  madvise(start.As(), size.count(), MADV_NOHUGEPAGE);
}

}  // namespace tenon
