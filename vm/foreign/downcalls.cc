// A downcall is the native method MethodHandle.linkToNative. Its last argument
// is a NativeEntryPoint, whose "stub" is here a plan. One that is much used
// gets machine code as well.

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <vector>

#include "base/float_mode.h"
#include "vm/core/safepoints.h"
#include "vm/core/stubs.h"
#include "vm/foreign/linker.h"
#include "vm/foreign/places.h"
#include "vm/jni/c_call.h"
#include "vm/jni/call_stubs.h"
#include "vm/objects/known.h"
#include "vm/settings/host.h"

namespace tenon::vm::foreign {
namespace {

using jni::CallShape;
using jni::MixedResult;
using jni::ResultPair;
using jni::Source;

constexpr char kEntryPoint[] = "jdk/internal/foreign/abi/NativeEntryPoint";

constinit KnownField<int64_t> stub_address(kEntryPoint, "downcallStubAddress");

// Only a critical call may take a heap segment, and nothing moves during one.
uint64_t Read(Source source, const Slot* arguments) {
  const Slot* slot = arguments + source.slot;
  if (source.kind == Source::Kind::kBits) return slot->As<uint64_t>();
  const Ref base = slot[0].As<Ref>();
  return (base ? base.address().value() : 0) + slot[1].As<uint64_t>();
}

struct Plan : jni::DowncallTarget, CallShape::Downcall {
  Slot (*call)(Thread& thread, const Plan& plan,
               const Slot* arguments) = nullptr;
  std::array<Source, jni::kMostWords> sources = {};  // By word.
  std::vector<CallShape::Move> moves;
  jni::Heat heat;
};

void* TargetOf(const Plan& plan, const Slot* arguments) {
  return arguments[plan.function.slot].As<void*>();
}

// Most calls: only numbers and native addresses, and one register back.
template <size_t size, bool is_critical>
Slot CallPlainly(Thread& thread, const Plan& plan, const Slot* arguments) {
  if constexpr (!is_critical) thread.BecomeSafe();
  std::array<uint64_t, size> words;
  for (size_t i = 0; i < size; ++i) {
    words[i] = arguments[plan.sources[i].slot].As<uint64_t>();
  }
  const auto [integer, vector] =
      jni::CallC<MixedResult>(TargetOf(plan, arguments), words);
  const Slot result =
      plan.is_result_vector[0] ? Slot::Of(vector) : Slot::Of(integer);
  if constexpr (!is_critical) ReturnFromC(thread);
  return result;
}

template <typename First, typename Second, size_t size>
std::array<uint64_t, 2> CallForPair(void* function,
                                    const std::array<uint64_t, size>& words) {
  return std::bit_cast<std::array<uint64_t, 2>>(
      jni::CallC<ResultPair<First, Second>>(function, words));
}

template <size_t size>
Slot CallInGeneral(Thread& thread, const Plan& plan, const Slot* arguments) {
  std::array<uint64_t, size> words;
  for (size_t i = 0; i < size; ++i) words[i] = Read(plan.sources[i], arguments);
  const auto [first_is_vector, second_is_vector] = plan.is_result_vector;
  const auto call =
      first_is_vector ? (second_is_vector ? CallForPair<double, double, size>
                                          : CallForPair<double, uint64_t, size>)
      : second_is_vector ? CallForPair<uint64_t, double, size>
                         : CallForPair<uint64_t, uint64_t, size>;

  if (!plan.is_critical) thread.BecomeSafe();
  const auto [first, second] = call(TargetOf(plan, arguments), words);
  const int error = errno;
  if (host_options().restore_float_mode) EnsureStandardFloatMode();
  if (!plan.is_critical) ReturnFromC(thread);

  if (plan.errno_buffer) {
    std::memcpy(Address(Read(*plan.errno_buffer, arguments)).As(), &error,
                sizeof(error));
  }
  if (plan.result_buffer) {
    auto* buffer = Address(Read(*plan.result_buffer, arguments)).As<char>();
    std::memcpy(buffer, &first, sizeof(first));
    std::memcpy(buffer + jni::SizeInBuffer(first_is_vector), &second,
                sizeof(second));
  }
  return Slot::Of(first);
}

// Returns the number of words.
size_t AssignSources(std::string_view descriptor, Ref storages, Plan& plan) {
  size_t words = 0;
  int32_t index = 0;
  uint8_t slot = 0;
  for (const std::string_view parameter : classfile::Parameters(descriptor)) {
    const BasicType type = classfile::TypeOf(parameter);
    const Source source = {slot, type == BasicType::kReference
                                     ? Source::Kind::kHeapAddress
                                     : Source::Kind::kBits};
    slot += classfile::SlotCount(type);
    const Place place = PlaceOfArgument(ElementAt(storages, index++));
    if (place.kind == Place::Kind::kWord) {
      plan.sources[place.word] = source;
      plan.moves.push_back({static_cast<uint16_t>(place.word), source});
      words = std::max(words, place.word + 1);
    } else if (place.kind == Place::Kind::kTarget) {
      plan.function = source;
    } else if (place.kind == Place::Kind::kResultBuffer) {
      plan.result_buffer = source;
    } else if (place.kind == Place::Kind::kErrnoBuffer) {
      plan.errno_buffer = source;
    }
  }
  return words;
}

jni::DowncallTarget* MakePlan(Thread& thread, Handle type, Ref /*abi*/,
                              Handle argument_places, Handle result_places,
                              bool /*needs_result_buffer*/,
                              int32_t /*captured_state*/,
                              bool needs_transition) {
  const std::string descriptor = DescriptorOf(thread, type);
  if (descriptor.empty()) return nullptr;
  auto* plan = new Plan;
  plan->entry = Address(tenon_native_entry);
  plan->plan_offset = stub_address.offset();
  plan->is_critical = !needs_transition;
  const size_t words = AssignSources(descriptor, *argument_places, *plan);
  std::ranges::copy(KindsOfResult(*result_places),
                    plan->is_result_vector.begin());
  const bool is_plain =
      !plan->result_buffer && !plan->errno_buffer &&
      !host_options().restore_float_mode &&
      std::ranges::count(plan->sources, Source::Kind::kHeapAddress,
                         &Source::kind) == 0;
  plan->call = jni::WithCallSize(words, [&](auto size) {
    if (!is_plain) return &CallInGeneral<size>;
    return plan->is_critical ? &CallPlainly<size, true>
                             : &CallPlainly<size, false>;
  });
  return plan;
}

Plan* PlanAt(int64_t address) {
  return static_cast<Plan*>(reinterpret_cast<jni::DowncallTarget*>(address));
}

bool FreePlan(Thread& /*thread*/, int64_t plan) {
  delete PlanAt(plan);
  return true;
}

// The first stub for a descriptor is the way to all the others.
TENON_RARELY_CALLED void GiveStub(Method* method, Plan& plan) {
  const Address stub =
      jni::StubFor({method->argument_slots, method->info->result_type,
                    plan.moves, static_cast<const CallShape::Downcall&>(plan)});
  if (stub.is_null()) return;
  plan.entry = stub;
  jni::OfferEntry(*method, stub);
}

// The entry point stays in the frame, which keeps its plan from being freed.
Slot LinkToNative(Thread& thread, Method* method, Slot* arguments) {
  const Ref entry_point = arguments[method->argument_slots - 1].As<Ref>();
  Plan& plan = *PlanAt(stub_address.Get(entry_point));
  if (plan.heat.Rise(/*may_fence=*/!plan.is_critical)) GiveStub(method, plan);
  return plan.call(thread, plan, arguments);
}

constexpr NativeEntry kEntryPointMethods[] = {
    {"registerNatives", DoNothing},
    {"makeDowncallStub", kNative<MakePlan>},
    {"freeDowncallStub0", kNative<FreePlan>},
};

constexpr NativeEntry kMethodHandleMethods[] = {{"linkToNative", LinkToNative}};

constexpr NativeClass kClasses[] = {
    {kEntryPoint, kEntryPointMethods},
    {"java/lang/invoke/MethodHandle", kMethodHandleMethods},
};

}  // namespace

std::span<const NativeClass> DowncallNatives() { return kClasses; }

}  // namespace tenon::vm::foreign
