// The description of a compiled frame at one safepoint: its stack map, and how
// to turn it into interpreter frames. It is a sequence of LEB128 numbers, with
// what is asked most often first:
//
//   record   count reference-word*  summary  scope*  sources*  object*  lock*
//   summary  trap scope-count object-count lock-count
//   scope    method bci lock-count elided-count flags
//   sources  count source*
//   object   class-source length is-box count (offset cell source)*
//   lock     object-source newer-locks
//
// There is a scope, and a list of sources, for each activation from the
// innermost outwards. Objects and locks are those of `Virtuals`.

#ifndef TENON_JIT_CODE_FRAME_RECORD_H_
#define TENON_JIT_CODE_FRAME_RECORD_H_

#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "jit/code/compiled_method.h"
#include "jit/handles.h"
#include "jit/ir/graph.h"

namespace tenon::jit {

// Where an interpreter slot's value comes from.
struct Source {
  enum class Kind : uint8_t {
    kSmallConstant,
    kFrameWord,
    kHalfFrameWord,  // Its low half, with the rest taken as zero.
    kDatum,
    kVirtual,  // One of the record's objects.
    kLane,     // Of a vector. It begins so many bytes below the frame pointer.
  };
  static constexpr int kKindBits = 3;
  static constexpr uint32_t kMaxIndex = UINT32_MAX >> kKindBits;

  Kind kind = Kind::kSmallConstant;
  uint32_t index = 0;  // Or the constant.
};

// One activation. See `FrameState`.
struct Scope {
  uint32_t real_locks() const { return lock_count - elided_locks; }

  MethodHandle method;
  uint32_t bci;
  uint32_t lock_count;
  uint32_t elided_locks;  // Those of them that are not on the lock stack.
  Resume resume;
  bool has_handler;
  bool has_extra_lock;
};

// Appends a record to `method`, and returns its place. One that is the same as
// the record at `previous` is shared.
uint32_t WriteFrameRecord(CompiledMethod& method, uint32_t previous,
                          std::span<const uint32_t> reference_words, Trap trap,
                          const FrameState* state,
                          FunctionRef<Source(const Node*)> source_of);

// Reads a record's parts, which must be asked for in order but may be left out.
class FrameRecord {
 public:
  FrameRecord(const CompiledMethod& method, const Safepoint& safepoint)
      : methods_(method.methods.data()),
        at_(&method.records[safepoint.record]) {}

  template <typename Visit>
  void ForEachReferenceWord(Visit visit) {
    for (uint32_t count = Read(); count > 0; --count) visit(Read());
  }

  struct Summary {
    Trap trap;  // Meaningful if the safepoint is a trap's.
    uint32_t scope_count;
    uint32_t object_count;
    uint32_t elided_lock_count;
  };
  // Skips the reference words.
  Summary ReadSummary() {
    ForEachReferenceWord([](uint32_t) {});
    return {static_cast<Trap>(Read()), Read(), Read(), Read()};
  }

  Scope ReadScope() {
    const MethodHandle method = methods_[Read()];
    const uint32_t bci = Read();
    const uint32_t lock_count = Read();
    const uint32_t elided_locks = Read();
    const uint32_t flags = Read();
    return {method,
            bci,
            lock_count,
            elided_locks,
            static_cast<Resume>(flags >> 2),
            (flags & 1) != 0,
            (flags & 2) != 0};
  }

  // After all the scopes, once for each.
  template <typename Visit>
  void ForEachSource(Visit visit) {
    for (uint32_t count = Read(); count > 0; --count) visit(ReadSource());
  }

  struct Object {
    Source klass;
    uint32_t length;
    bool is_box;
  };
  // Calls `visit(offset, Cell, Source)` for each field that is not zero.
  template <typename Visit>
  Object ReadObject(Visit visit) {
    const Object object = {ReadSource(), Read(), Read() != 0};
    for (uint32_t count = Read(); count > 0; --count) {
      const uint32_t offset = Read();
      const auto cell = static_cast<Cell>(Read());
      visit(offset, cell, ReadSource());
    }
    return object;
  }

  struct Lock {
    Source object;
    uint32_t newer_locks;
  };
  Lock ReadLock() { return {ReadSource(), Read()}; }

 private:
  Source ReadSource() {
    const uint32_t code = Read();
    return {static_cast<Source::Kind>(code % (1U << Source::kKindBits)),
            code >> Source::kKindBits};
  }

  uint32_t Read() {
    uint32_t number = 0;
    for (int shift = 0;; shift += 7) {
      const uint32_t byte = *at_++;
      number |= (byte & 0x7f) << shift;
      if (byte < 0x80) return number;
    }
  }

  const MethodHandle* methods_;
  const uint8_t* at_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_CODE_FRAME_RECORD_H_
