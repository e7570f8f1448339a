// The registers and addresses that the interpreter, the stubs and compiled code
// agree on. docs/execution.md explains the convention.

#ifndef TENON_JIT_ABI_H_
#define TENON_JIT_ABI_H_

#include <array>
#include <cstdint>

namespace tenon::jit::abi {

// General registers, by their encoding.
enum Register : uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
};

inline constexpr Register kThread = kR15;
inline constexpr Register kHeapBase = kR12;
inline constexpr Register kCallee = kRbx;
inline constexpr Register kResult = kRax;
inline constexpr std::array<Register, 6> kArguments = {kRdi, kRsi, kRdx,
                                                       kRcx, kR8,  kR9};

// So many bytes at the heap's base, where null leads, must read as zeros.
inline constexpr int64_t kNullSize = 4096;

}  // namespace tenon::jit::abi

#endif  // TENON_JIT_ABI_H_
