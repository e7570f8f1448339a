// Where values live, and what the machine asks of the allocator.

#ifndef TENON_JIT_REGALLOC_LOCATION_H_
#define TENON_JIT_REGALLOC_LOCATION_H_

#include <bit>
#include <cstdint>
#include <span>

#include "jit/ir/graph.h"

namespace tenon::jit {

// Registers 0 to 15 are general; 16 to 31 hold floating-point values and
// vectors.
inline constexpr int kRegisterCount = 32;
inline constexpr int kFirstFloatRegister = 16;
inline constexpr int kNoRegister = -1;

using RegisterSet = uint32_t;

constexpr RegisterSet SetOf(int reg) { return RegisterSet{1} << reg; }

inline constexpr RegisterSet kGeneralRegisters = SetOf(kFirstFloatRegister) - 1;

template <typename Visit>
void ForEachRegister(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

// A vector in a slot fills those before it as well.
inline constexpr int kVectorSlots = kVectorSize / 8;

// A register, an 8-byte slot of the frame, or (for a constant) nowhere.
class Location {
 public:
  constexpr Location() = default;
  static constexpr Location Register(int reg) { return Location(reg); }
  static constexpr Location Slot(int slot) {
    return Location(kRegisterCount + slot);
  }

  bool is_none() const { return code_ < 0; }
  bool is_register() const { return code_ >= 0 && code_ < kRegisterCount; }
  bool is_float_register() const {
    return is_register() && code_ >= kFirstFloatRegister;
  }
  bool is_slot() const { return code_ >= kRegisterCount; }
  int reg() const { return code_; }
  int slot() const { return code_ - kRegisterCount; }

  friend bool operator==(Location, Location) = default;

 private:
  constexpr explicit Location(int code) : code_(code) {}

  int code_ = -1;
};

// One of a group of moves that happen at once.
struct Move {
  Location to;
  Location from;
  const Node* value;  // Gives the type, and the constant if `from` is none.
};

// What the code for one node needs. Unless it says otherwise, its inputs are in
// registers, and its result may take the register of an input that dies.
struct Demands {
  // Registers that it overwrites. No input, result or live value is in one.
  RegisterSet temporaries = 0;
  // Of a call: the registers that it leaves as they were.
  RegisterSet preserved = 0;
  // It may call something that keeps no more of a register than a double.
  bool spoils_vectors = false;
  // It reads its inputs after it has begun to write its result.
  bool keeps_inputs = false;
  // It can take its inputs from slots too.
  bool takes_slots = false;
  // It needs to know what is live, to save it around a call of its own.
  bool saves_registers = false;
  // Where the result is when the block begins: a parameter or an exception.
  int arrives_in = kNoRegister;
  // The result's best register.
  int prefers = kNoRegister;
};

class Machine {
 public:
  virtual ~Machine() = default;

  virtual RegisterSet allocatable() const = 0;
  virtual Demands DemandsOf(const Node* node) const = 0;
  // The register that input `index` of a node that takes slots is moved to.
  virtual int DestinationOf(const Node* node, size_t index) const = 0;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_REGALLOC_LOCATION_H_
