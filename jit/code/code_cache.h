// Executable memory. The same pages are mapped twice, once to be run and once
// to be written, so no address is ever both.

#ifndef TENON_JIT_CODE_CODE_CACHE_H_
#define TENON_JIT_CODE_CODE_CACHE_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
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

  // Without its instructions, which are at the entry, or operands other than
  // calls.
  const CompiledMethod& method() const { return method_; }
  // A runtime may put another in the place of one that the records name.
  std::span<MethodHandle> recorded_methods() { return method_.methods; }
  Address entry() const { return entry_; }
  Bytes size() const { return size_; }

  // Where the call that returns to `return_offset` leads. It can be changed
  // while threads run it.
  Address CallTarget(uint32_t return_offset) const;
  void SetCallTarget(uint32_t return_offset, Address target) const;

  // Through the writable mapping.
  uint64_t& datum(uint32_t word) const { return *(data_end_ - 1 - word); }

 private:
  friend class CodeCache;

  uint8_t* OperandBefore(uint32_t end_offset) const {
    return reinterpret_cast<uint8_t*>(data_end_) + end_offset - sizeof(int32_t);
  }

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

  // The pages are shared, so a forked child and its parent would overwrite each
  // other's code. After this the child gets a copy. It is for one cache, which
  // lasts as long as the process.
  void CopyForForks();

  // One thread at a time may call these.

  // Copies the code in, and fills its data table and its operands with what
  // `link` gives. Returns null if there is no room.
  InstalledCode* Install(std::unique_ptr<InstalledCode> code,
                         FunctionRef<uint64_t(const Datum&)> link);
  // Deletes the code, which no thread is in or about to enter.
  void Remove(InstalledCode* code);
  Bytes used() const { return used_; }

  // Any thread may call these at any time.

  struct Place {
    InstalledCode& code;
    const Safepoint& safepoint;
  };
  // There is a safepoint at `return_address`.
  Place Find(Address return_address);
  // For any address at all, and for a signal handler.
  std::optional<Place> TryFind(Address return_address) const;
  // The same for whatever has an instruction there; or null.
  InstalledCode* CodeAt(Address pc) const;
  Address Writable(Address executable) const {
    return writable_ + (executable - executable_);
  }
  Bytes capacity() const { return capacity_; }

 private:
  // A method's data table and instructions, from the start of the cache.
  struct Block {
    Bytes begin;
    Bytes size;
  };

  static constexpr size_t kRecentCount = 4093;

  CodeCache(Address executable, Address writable, Bytes capacity);

  std::optional<Block> Allocate(Bytes size);
  void Free(Block block);
  std::span<InstalledCode*> OwnersOf(Block block) const;

  const Address executable_;
  const Address writable_;
  const Bytes capacity_;
  Bytes used_;
  Bytes high_water_;
  std::map<Bytes, Bytes> holes_;  // Sizes by beginning. No two touch.
  VirtualMemory owners_;          // The code in each granule, or null.
  // Stack walks meet the same addresses again and again. These are guesses at
  // a safepoint's index, by address modulo their count.
  std::array<std::atomic<uint32_t>, kRecentCount> recent_ = {};
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_CODE_CACHE_H_
