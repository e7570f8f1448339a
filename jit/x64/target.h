// x86-64 as a target: what each node demands of the register allocator.

#ifndef TENON_JIT_X64_TARGET_H_
#define TENON_JIT_X64_TARGET_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "barriers/access.h"
#include "barriers/emitter.h"
#include "jit/abi.h"
#include "jit/backend/plan.h"
#include "jit/backend/target.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "jit/request.h"

namespace tenon::jit::x64 {

// Never allocated, so any sequence of instructions may use them.
inline constexpr int kScratch = abi::kR11;
inline constexpr int kFloatScratch = kRegisterCount - 1;

// A stub that keeps the other registers takes its inputs in these, and may
// change them and `kScratch`. It gives a long in the first, and an int in the
// zero flag.
inline constexpr std::array kStubInputs = {abi::kRax, abi::kR10};

// Beyond x86-64-v2, which is taken for granted.
enum CpuFeature : uint8_t {
  kBitManipulation = 1 << 0,  // BMI1, BMI2 and LZCNT.
  kFusedMultiplyAdd = 1 << 1,
  kVectors = 1 << 2,  // AVX2 and F16C.
  kAes = 1 << 3,      // With carry-less multiplication.
  kSha = 1 << 4,
  // The widths of AVX2 that loops and the Vector API may have.
  kSixteenBytes = 1 << 5,
  kThirtyTwoBytes = 1 << 6,
};
uint32_t DetectCpuFeatures();
uint32_t WithVectorsUpTo(int64_t size, uint32_t features);
Capabilities CapabilitiesWith(uint32_t features);

constexpr bool FitsImmediate(int64_t value) {
  return value == static_cast<int32_t>(value);
}

class Target final : public jit::Target {
 public:
  Target(const barriers::Emitter& barriers, uint32_t cpu_features)
      : barriers_(barriers), cpu_features_(cpu_features) {}

  const barriers::Emitter& barriers() const { return barriers_; }
  bool Has(CpuFeature feature) const { return (cpu_features_ & feature) != 0; }

  Capabilities capabilities() const override {
    return CapabilitiesWith(cpu_features_);
  }
  uint32_t cpu_features() const override { return cpu_features_; }
  bool AcceptsConstant(const Node* node, size_t index) const override;
  RegisterSet allocatable() const override;
  Demands DemandsOf(const Node* node) const override;
  int DestinationOf(const Node* node, size_t index) const override;
  // In generator.cc.
  bool WriteCode(const Plan& plan) const override;

  // Whether the access's address has to be formed in the scratch register.
  static bool AddressNeedsScratch(const Node* access);
  static barriers::Access BarrierAccessOf(const Node* access);
  static std::array<barriers::Register, barriers::kMaxTemporaries>
  BarrierTemporariesOf(const Node* access);
  // The argument slot that a call's input fills.
  static uint32_t ArgumentSlotOf(const Node* call, size_t index);
  // Whether it is an access to bytes or shorts with a mask.
  static bool GoesLaneByLane(const Node* node);
  // Whether a select gives 1 or 0.
  static bool SelectsBit(const Node* select);

 private:
  RegisterSet TemporariesOf(const Node* node) const;
  RegisterSet BarrierTemporaries(const Node* access,
                                 barriers::Operation operation) const;

  const barriers::Emitter& barriers_;
  uint32_t cpu_features_;
};

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_TARGET_H_
