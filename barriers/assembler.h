// The few instructions that barriers are written in. A code generator
// implements them, so a barrier set depends on no encoder.

#ifndef TENON_BARRIERS_ASSEMBLER_H_
#define TENON_BARRIERS_ASSEMBLER_H_

#include <cstdint>

namespace tenon::barriers {

// A general register, by its encoding.
enum class Register : uint8_t { kRax = 0, kNone = 0xff };

constexpr Register RegisterOf(int encoding) {
  return static_cast<Register>(encoding);
}

// The address base + index * scale + displacement. Either register may be
// absent.
struct Memory {
  Register base = Register::kNone;
  Register index = Register::kNone;
  uint8_t scale = 1;
  int32_t displacement = 0;
};

enum class Label : uint32_t {};
enum class Width : uint8_t { k32, k64 };
enum class Condition : uint8_t { kAlways, kEqual, kNotEqual };

class Assembler;

// One of heap::MutatorState::slow_paths.
struct SlowPath {
  // Writes a test of the argument that gives kEqual if the call can be skipped.
  // It may change only `scratch`.
  using Filter = void (*)(Assembler&, Register argument, Register scratch);

  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr SlowPath(int index, Filter filter = nullptr)
      : index(index), filter(filter) {}
  friend constexpr bool operator==(SlowPath, SlowPath) = default;

  int index;
  Filter filter;
};

class Assembler {
 public:
  virtual ~Assembler() = default;

  // The registers that hold the heap::MutatorState and the heap's base.
  virtual Register mutator() const = 0;
  virtual Register heap_base() const = 0;

  // Of the slots that are being accessed.
  Width reference_width() const { return reference_width_; }
  void set_reference_width(Width width) { reference_width_ = width; }

  // A field of the heap::MutatorState.
  Memory MutatorField(int32_t offset) const {
    return {.base = mutator(), .displacement = offset};
  }

  // These leave the flags alone. A 32-bit result clears the upper half.
  virtual void Move(Register to, Register from) = 0;
  virtual void LoadAddress(Register to, Memory from) = 0;
  virtual void Load(Width width, Register to, Memory from) = 0;
  virtual void Store(Width width, Memory to, Register from) = 0;
  virtual void StoreZero(Width width, Memory to) = 0;
  virtual void StoreByte(Memory to, uint8_t value) = 0;
  virtual void AtomicExchange(Width width, Memory slot, Register value) = 0;

  // Compares with rax and leaves the old value there; kEqual if it swapped.
  virtual void AtomicCompareAndSwap(Width width, Memory slot,
                                    Register desired) = 0;

  // 64-bit arithmetic.
  virtual void Add(Register to, Memory addend) = 0;
  virtual void Add(Memory to, int32_t addend) = 0;
  virtual void ShiftRight(Register value, int bits) = 0;

  // The tests give kEqual if no bit is set.
  virtual void Compare(Width width, Register left, Register right) = 0;
  virtual void Test(Width width, Register value) = 0;
  virtual void TestByte(Memory value, uint8_t mask) = 0;

  virtual Label NewLabel() = 0;
  virtual void Bind(Label label) = 0;
  virtual void Jump(Condition condition, Label label) = 0;

  // If `condition` holds, calls `path` with the address `argument`. It changes
  // only the flags and `result`, which may be kNone, and is if there is a
  // filter.
  virtual void CallSlowPath(Condition condition, SlowPath path, Memory argument,
                            Register result) = 0;

 private:
  Width reference_width_ = Width::k32;
};

}  // namespace tenon::barriers

#endif  // TENON_BARRIERS_ASSEMBLER_H_
