#ifndef TENON_BASE_VIRTUAL_MEMORY_H_
#define TENON_BASE_VIRTUAL_MEMORY_H_

#include <utility>

#include "base/units.h"

namespace tenon {

// An owned range of address space. A failure gives an empty range, and leaves
// the reason in errno.
class VirtualMemory {
 public:
  // Inaccessible until committed.
  static VirtualMemory Reserve(Bytes size, Bytes alignment = kPageSize);
  // Readable, writable and zero; a page takes memory when it is first touched.
  static VirtualMemory Allocate(Bytes size, Bytes alignment = kPageSize);
  // The whole file, read-only.
  static VirtualMemory MapFile(const char* path);

  constexpr VirtualMemory() = default;
  VirtualMemory(VirtualMemory&& other) noexcept { *this = std::move(other); }
  VirtualMemory& operator=(VirtualMemory&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~VirtualMemory();

  explicit operator bool() const { return !start_.is_null(); }
  Address start() const { return start_; }
  Address end() const { return start_ + size_; }
  Bytes size() const { return size_; }
  bool Contains(Address address) const { return address - start_ < size_; }

  // Keeps the range mapped for the life of the process.
  Address Release() { return std::exchange(start_, Address()); }

  // These take whole pages.
  [[nodiscard]] static bool Commit(Address start, Bytes size);
  // Gives the memory back and makes the pages inaccessible.
  static void Uncommit(Address start, Bytes size);
  // Gives the memory back; the pages stay accessible and read as zero.
  static void Discard(Address start, Bytes size);
  // Faults the pages in now. No other thread may be writing to them.
  static void Pretouch(Address start, Bytes size);
  static void AdviseHugePages(Address start, Bytes size);
  // Makes no more of them. Those that exist stay.
  static void AdviseSmallPages(Address start, Bytes size);

 private:
  VirtualMemory(Address start, Bytes size) : start_(start), size_(size) {}
  static VirtualMemory Map(Bytes size, Bytes alignment, int protection);

  Address start_;
  Bytes size_;
};

}  // namespace tenon

#endif  // TENON_BASE_VIRTUAL_MEMORY_H_
