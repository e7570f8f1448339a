#include "jit/x64/target.h"

#include <cpuid.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "barriers/access.h"
#include "barriers/emitter.h"
#include "jit/abi.h"
#include "jit/ir/graph.h"
#include "jit/regalloc/location.h"

namespace tenon::jit::x64 {
namespace {

using abi::kR10;
using abi::kRax;

// Larger constant indices go through a register, so that no
// displacement can overflow.
constexpr int64_t kMaxFoldedIndex = int64_t{1} << 24;

bool IsFoldableIndex(const Node* index) {
  return index->IsConstant() && index->imm >= 0 &&
         index->imm <= kMaxFoldedIndex;
}

bool IsImmediate(const Node* value) {
  return value->IsConstant() &&
         (!IsWide(value->type) || FitsImmediate(value->imm));
}

bool TakesSlots(const Node* node) {
  return node->Has(kCalls) || node->Is(Op::kCallAside) ||
         node->Is(Op::kCallStub) || node->Is(Op::kReturn) ||
         node->Is(Op::kKeepAlive) || node->Is(Op::kFence);
}

// The AVX instructions work only if the system saves their registers.
bool SavesVectorRegisters() {
  constexpr unsigned kSseAndAvxState = 0b110;
  unsigned low = 0, high = 0;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & kSseAndAvxState) == kSseAndAvxState;
}

int CDestinationOf(const Node* call, size_t index) {
  const bool floating = IsFloating(call->inputs[index]->type);
  const auto earlier = std::ranges::count_if(
      call->inputs.first(index),
      [&](const Node* input) { return IsFloating(input->type) == floating; });
  return floating ? kFirstFloatRegister + static_cast<int>(earlier)
                  : abi::kArguments[earlier];
}

}  // namespace

uint32_t DetectCpuFeatures() {
  constexpr unsigned kStructuredLeaf = 7;
  constexpr unsigned kExtendedLeaf = 0x80000001;
  unsigned a = 0, b = 0, c = 0, d = 0;
  unsigned basic = 0, structured = 0, extended = 0;
  __get_cpuid(1, &a, &b, &basic, &d);
  __get_cpuid_count(kStructuredLeaf, 0, &a, &structured, &c, &d);
  __get_cpuid(kExtendedLeaf, &a, &b, &extended, &d);
  const auto has = [](unsigned word, unsigned bits) {
    return (word & bits) == bits;
  };
  const bool has_avx =
      has(basic, bit_AVX | bit_OSXSAVE) && SavesVectorRegisters();
  uint32_t features = 0;
  if (has(structured, bit_BMI | bit_BMI2) && has(extended, bit_LZCNT)) {
    features |= kBitManipulation;
  }
  if (has_avx && has(basic, bit_FMA)) features |= kFusedMultiplyAdd;
  if (has_avx && has(structured, bit_AVX2) && has(basic, bit_F16C)) {
    features |= kVectors | kSixteenBytes | kThirtyTwoBytes;
  }
  if (has(basic, bit_AES | bit_PCLMUL)) features |= kAes;
  if (has(structured, bit_SHA)) features |= kSha;
  return features;
}

uint32_t WithVectorsUpTo(int64_t size, uint32_t features) {
  if (size < 32) features &= ~kThirtyTwoBytes;
  if (size < 16) features &= ~kSixteenBytes;
  return features;
}

RegisterSet Target::allocatable() const {
  return ~(SetOf(abi::kRsp) | SetOf(abi::kRbp) | SetOf(abi::kThread) |
           SetOf(abi::kHeapBase) | SetOf(kScratch) | SetOf(kFloatScratch));
}

bool Target::GoesLaneByLane(const Node* node) {
  return IsAccess(node->op) && node->IsVector() && node->cell < Cell::kInt &&
         node->inputs.size() == (node->Is(Op::kStore) ? 4 : 3);
}

bool Target::SelectsBit(const Node* select) {
  const Node* a = select->inputs[2];
  const Node* b = select->inputs[3];
  return (a->IsConstant(1) && b->IsConstant(0)) ||
         (a->IsConstant(0) && b->IsConstant(1));
}

Capabilities CapabilitiesWith(uint32_t features) {
  const auto has = [&](CpuFeature feature) {
    return (features & feature) != 0;
  };
  return {
      .has_vectors = has(kVectors),
      .has_fma = has(kFusedMultiplyAdd),
      .has_bit_fields = has(kBitManipulation),
      .has_aes = has(kAes),
      .has_sha = has(kSha),
      .vector_size = has(kThirtyTwoBytes) ? 32 : (has(kSixteenBytes) ? 16 : 0)};
}

bool Target::AcceptsConstant(const Node* node, size_t index) const {
  const Node* value = node->inputs[index];
  if (TakesSlots(node) || value->Is(Op::kThread) || node->Is(Op::kBits)) {
    return true;
  }
  if (node->Has(kTests) && index < 2) {
    return index == 1 && !IsFloating(value->type);
  }
  switch (node->op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
    case Op::kRotateLeft:
      return index == 1;
    case Op::kDiv:
      return index == 1 && IsFloating(value->type);
    case Op::kSelect:
      return SelectsBit(node);
    case Op::kStore:
      return index == 2 ? IsImmediate(value)
                        : index == 1 && IsFoldableIndex(value);
    case Op::kAddressOf:
    case Op::kPrefetch:
    case Op::kLoad:
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
    case Op::kExchange:
    case Op::kFetchAdd:
      return index == 1 && IsFoldableIndex(value);
    default:
      return false;
  }
}

bool Target::AddressNeedsScratch(const Node* access) {
  return access->inputs[0]->type == Type::kRef &&
         !access->Is(Op::kArrayLength) &&
         (!access->Index()->IsConstant() || access->Has(kNullableBase));
}

barriers::Access Target::BarrierAccessOf(const Node* access) {
  return {
      .place = access->inputs[0]->type == Type::kRef || access->Has(kElement)
                   ? barriers::Place::kHeap
                   : barriers::Place::kRoot,
      .strength = access->Has(kWeak) ? barriers::Strength::kWeak
                                     : barriers::Strength::kStrong,
      .peek = access->Has(kPeek),
      .initializing = access->Has(kInitializing)};
}

std::array<barriers::Register, barriers::kMaxTemporaries>
Target::BarrierTemporariesOf(const Node* access) {
  using barriers::RegisterOf;
  if (AddressNeedsScratch(access)) {
    return {RegisterOf(kR10), RegisterOf(abi::kR9)};
  }
  return {RegisterOf(kScratch), RegisterOf(kR10)};
}

RegisterSet Target::BarrierTemporaries(const Node* access,
                                       barriers::Operation operation) const {
  if (!access->Has(kBarrier)) return 0;
  const auto registers = BarrierTemporariesOf(access);
  RegisterSet set = 0;
  for (int i = barriers_.TemporariesFor(operation, BarrierAccessOf(access));
       i-- > 0;) {
    set |= SetOf(static_cast<int>(registers[i]));
  }
  return set & allocatable();
}

RegisterSet Target::TemporariesOf(const Node* node) const {
  using barriers::Operation;
  switch (node->op) {
    case Op::kDiv:
    case Op::kRem:
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh:
      return IsFloating(node->type) ? 0 : SetOf(kRax) | SetOf(abi::kRdx);
    case Op::kShl:
    case Op::kShr:
    case Op::kUnsignedShr:
      if (Has(kBitManipulation)) return 0;
      [[fallthrough]];
    case Op::kRotateLeft:
      return node->inputs[1]->IsConstant() ? 0 : SetOf(abi::kRcx);
    case Op::kLoad:
      return BarrierTemporaries(node, Operation::kLoad);
    case Op::kStore:
      return BarrierTemporaries(node, node->inputs[2]->IsNull()
                                          ? Operation::kStoreNull
                                          : Operation::kStore);
    case Op::kCompareAndSet:
    case Op::kCompareAndExchange:
      return SetOf(kRax) | BarrierTemporaries(node, Operation::kCompareAndSwap);
    case Op::kExchange:
    case Op::kFetchAdd:
      return SetOf(kRax) | BarrierTemporaries(node, Operation::kExchange);
    case Op::kSwitch:
      return SetOf(kR10);
    default:
      return 0;
  }
}

Demands Target::DemandsOf(const Node* node) const {
  if (node->Is(Op::kCallLanes)) {
    return {.takes_slots = true, .prefers = kFirstFloatRegister};
  }
  if (GoesLaneByLane(node)) {
    return {.temporaries = SetOf(kRax) | SetOf(abi::kRcx) | SetOf(abi::kRdx)};
  }
  if (node->IsVector()) {
    return {.keeps_inputs = node->Is(Op::kGather) ||
                            (node->Is(Op::kMul) && node->cell == Cell::kLong)};
  }
  Demands demands = {.temporaries = TemporariesOf(node),
                     .takes_slots = TakesSlots(node)};
  if (node->Has(kCalls)) demands.prefers = kRax;
  demands.spoils_vectors = node->Has(kBarrier);
  switch (node->op) {
    case Op::kParameter:
      demands.arrives_in = abi::kArguments[node->As<size_t>()];
      break;
    case Op::kCaught:
      demands.arrives_in = kRax;
      break;
    case Op::kCallLeaf:
      demands.preserved =
          SetOf(abi::kRbx) | SetOf(abi::kR13) | SetOf(abi::kR14);
      break;
    case Op::kCallAside:
    case Op::kCallStub:
    case Op::kPoll:
      demands.saves_registers = true;
      break;
    default:
      break;
  }
  return demands;
}

uint32_t Target::ArgumentSlotOf(const Node* call, size_t index) {
  uint32_t slot = 0;
  for (size_t i = 1; i < index; ++i) {
    slot += SlotCount(call->inputs[i]->type);
  }
  return slot;
}

int Target::DestinationOf(const Node* node, size_t index) const {
  switch (node->op) {
    case Op::kReturn:
      return abi::kResult;
    case Op::kCallLeaf:
      return CDestinationOf(node, index);
    case Op::kCallLanes:
      return index == 0 ? abi::kRdi
                        : kFirstFloatRegister + static_cast<int>(index) - 1;
    case Op::kCallRuntime:
      return abi::kArguments[index + 1];  // After the thread.
    case Op::kCall: {
      if (index == 0) return abi::kCallee;
      const uint32_t slot = ArgumentSlotOf(node, index);
      return slot < abi::kArguments.size() ? abi::kArguments[slot]
                                           : kNoRegister;
    }
    default:
      return kNoRegister;
  }
}

}  // namespace tenon::jit::x64
