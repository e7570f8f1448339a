// What the x86-64 back end needs of the register allocator.

#ifndef TENON_JIT_X64_TARGET_H_
#define TENON_JIT_X64_TARGET_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "barriers/access.h"
#include "barriers/emitter.h"
#include "jit/abi.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"
#include "jit/runtime.h"

namespace tenon::jit::x64 {

// Never allocated, so any sequence of instructions may use them.
inline constexpr int kScratch = abi::kR11;
inline constexpr int kFloatScratch = kRegisterCount - 1;

// Beyond x86-64-v2, which is taken for granted.
enum CpuFeature : uint8_t {
  kBitManipulation = 1 << 0,  // BMI1, BMI2 and LZCNT.
  kFusedMultiplyAdd = 1 << 1,
  kVectors = 1 << 2,  // AVX2.
  kAes = 1 << 3,      // With carry-less multiplication.
  kSha = 1 << 4,
};
uint32_t DetectCpuFeatures();

constexpr bool FitsImmediate(int64_t value) {
  return value == static_cast<int32_t>(value);
}

// How an object is tested against a class.
enum class ClassTest : uint8_t {
  kIndex,    // By the class index in its header.
  kDisplay,  // By one entry of its class's display.
  kSearch,   // By the runtime's stub.
};

class Target final : public Machine {
 public:
  Target(Runtime& runtime, const barriers::Emitter& barriers,
         uint32_t cpu_features)
      : runtime_(runtime), barriers_(barriers), cpu_features_(cpu_features) {}

  Runtime& runtime() const { return runtime_; }
  const barriers::Emitter& barriers() const { return barriers_; }
  uint32_t cpu_features() const { return cpu_features_; }
  bool Has(CpuFeature feature) const { return (cpu_features_ & feature) != 0; }

  // Gives a `kCopy` of its own to each use of a constant that no instruction
  // can take as it is. The other constants never occupy a register.
  static void LoadConstants(Graph& graph);

  RegisterSet allocatable() const override;
  Demands DemandsOf(const Node* node) const override;
  int DestinationOf(const Node* node, size_t index) const override;

  ClassTest ClassTestOf(const Node* node) const;
  // Whether the access's address has to be formed in the scratch register.
  static bool AddressNeedsScratch(const Node* access);
  static barriers::Access BarrierAccessOf(const Node* access);
  static std::array<barriers::Register, barriers::kMaxTemporaries>
  BarrierTemporariesOf(const Node* access);
  // The argument slot that a call's input fills.
  static uint32_t ArgumentSlotOf(const Node* call, size_t index);
  // Whether a select gives 1 or 0.
  static bool SelectsBit(const Node* select);

 private:
  RegisterSet TemporariesOf(const Node* node) const;
  RegisterSet BarrierTemporaries(const Node* access,
                                 barriers::Operation operation) const;

  Runtime& runtime_;
  const barriers::Emitter& barriers_;
  uint32_t cpu_features_;
};

}  // namespace tenon::jit::x64

#endif  // TENON_JIT_X64_TARGET_H_
