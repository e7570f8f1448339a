// Tells the collector which slots of an interpreter frame hold references.
#ifndef TENON_CLASSFILE_REFERENCE_MAP_H_
#define TENON_CLASSFILE_REFERENCE_MAP_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/arena.h"
#include "classfile/class_file.h"

namespace tenon::classfile {

// Slots are numbered through the frame: the locals, then from `max_locals` the
// operand stack, bottom first. A slot is reported if it holds a reference
// (perhaps null, perhaps to an uninitialised object) on every path and, for a
// local, if it is live by `Liveness`. Any other slot may hold stale bits.
//
// Within a subroutine, what a local holds may depend on which jsr called it. So
// an instruction has one state for each combination of live return addresses
// that reaches it, and a query picks by the return addresses in the frame, each
// of which is the plain bci to return to. Without jsr there is one state.
//
// A map is plain data and never changes, so any number of threads may ask.
class ReferenceMap {
 public:
  // The method has code, which is verified or trusted. The map lies in `arena`.
  // It may keep the visible `Variables` too.
  static const ReferenceMap* Build(const ConstantPool& pool,
                                   const MethodInfo& method, Arena& arena,
                                   bool keeps_variables = false);

  bool IsReachable(uint32_t bci) const { return !StatesAt(bci).empty(); }

  // Calls `visit(slot)`, in ascending order, for each reference in a frame that
  // is about to execute `bci`. `read_slot(slot)` gives the low 32 bits of a
  // slot, and is called only for slots that may hold return addresses.
  template <typename ReadSlot, typename Visit>
  void ForEachReference(uint32_t bci, ReadSlot read_slot, Visit visit) const {
    for (uint32_t word = 0; word < words_; ++word) {
      uint64_t references = 0;
      bool found = false;
      for (const State& state : StatesAt(bci)) {
        if (!Matches(state, read_slot)) continue;
        const uint64_t bits = bits_[state.first_word + word];
        references = found ? references & bits : bits;
        found = true;
      }
      for (; references != 0; references &= references - 1) {
        visit(word * 64 + static_cast<uint32_t>(std::countr_zero(references)));
      }
    }
  }

 private:
  friend class ReferenceMapBuilder;

  struct ReturnAddress {
    uint32_t slot;
    uint32_t bci;
    bool operator==(const ReturnAddress&) const = default;
  };
  struct State {
    uint32_t first_word;  // In bits_.
    uint32_t first_return_address;
    uint16_t return_address_count;
    uint16_t stack_depth;
  };

  std::span<const State> StatesAt(uint32_t bci) const {
    const uint32_t* first = first_state_ + run_at_[bci];
    return {states_ + first[0], states_ + first[1]};
  }

  template <typename ReadSlot>
  bool Matches(const State& state, ReadSlot& read_slot) const {
    for (uint32_t i = 0; i < state.return_address_count; ++i) {
      const ReturnAddress& address =
          return_addresses_[state.first_return_address + i];
      if (static_cast<uint32_t>(read_slot(address.slot)) != address.bci) {
        return false;
      }
    }
    return true;
  }

  uint32_t words_ = 0;  // In a state's bit set.
  // Instructions share runs of states. The run 0 is empty.
  const uint16_t* run_at_ = nullptr;       // By bci.
  const uint32_t* first_state_ = nullptr;  // By run, and one past the last.
  const State* states_ = nullptr;
  const uint64_t* bits_ = nullptr;
  const ReturnAddress* return_addresses_ = nullptr;
};

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_REFERENCE_MAP_H_
