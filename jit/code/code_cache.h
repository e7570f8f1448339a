// Executable memory. The same pages are mapped twice, once to be run and once
// to be written, so no address is ever both.

#ifndef TENON_JIT_CODE_CODE_CACHE_H_
#define TENON_JIT_CODE_CODE_CACHE_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/function_ref.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "jit/code/compiled_method.h"

namespace tenon::jit {

// A method in the cache. A runtime may derive from it, to keep more.
class InstalledCode {
 public:
  explicit InstalledCode(CompiledMethod method) : method_(std::move(method)) {}
  virtual ~InstalledCode() = default;

  // Without its instructions, which are at the entry.
  const CompiledMethod& method() const { return method_; }
  Address entry() const { return entry_; }
  Bytes size() const { return size_; }

  // Through the writable mapping.
  uint64_t& datum(uint32_t word) const { return *(data_end_ - 1 - word); }

 private:
  friend class CodeCache;

  CompiledMethod method_;
  Address entry_;
  Bytes size_;
  uint64_t* data_end_ = nullptr;
};

class CodeCache {
 public:
  // Null if the system refuses, with the reason in errno.
  static std::unique_ptr<CodeCache> Create(Bytes capacity);
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;
  ~CodeCache();

  // Copies the code in, and fills its data table with what `link` gives.
  // Returns null if there is no room. One thread at a time may call this.
  InstalledCode* Install(std::unique_ptr<InstalledCode> code,
                         FunctionRef<uint64_t(const Datum&)> link);

  // Any thread may call these at any time.

  struct Place {
    InstalledCode& code;
    const Safepoint& safepoint;
  };
  // There is a safepoint at `return_address`.
  Place Find(Address return_address);
  std::span<InstalledCode* const> all() const {
    return {codes_.start().As<InstalledCode*>(),
            count_.load(std::memory_order_acquire)};
  }
  Address Writable(Address executable) const {
    return writable_ + (executable - executable_);
  }

 private:
  CodeCache(Address executable, Address writable, Bytes capacity);

  // The indices of a piece of code and of one of its safepoints.
  struct alignas(uint64_t) Indices {
    uint32_t code;
    uint32_t safepoint;
  };
  static constexpr size_t kRecentCount = 4093;

  Indices Search(Address return_address) const;

  const Address executable_;
  const Address writable_;
  const Bytes capacity_;
  Bytes used_;
  // Two parallel arrays, in the order of the addresses.
  VirtualMemory codes_;
  VirtualMemory entry_offsets_;
  std::atomic<size_t> count_ = 0;
  // Stack walks meet the same addresses again and again. These are guesses, by
  // address modulo their count.
  std::array<std::atomic<Indices>, kRecentCount> recent_ = {};
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_CODE_CACHE_H_
