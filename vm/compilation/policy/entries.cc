#include "vm/compilation/policy/entries.h"

#include <cstdint>
#include <span>
#include <vector>

#include "base/check.h"
#include "base/mutex.h"
#include "base/units.h"
#include "jit/context_profile.h"
#include "jit/handles.h"
#include "vm/classes/access.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/deoptimization.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compilation/policy/policy.h"
#include "vm/compilation/routines/routines.h"
#include "vm/compiler/compiler.h"
#include "vm/continuations/blocking.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/locks/monitors.h"
#include "vm/math/exponentials.h"
#include "vm/math/trigonometry.h"
#include "vm/objects/allocation_watch.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {
namespace {

// Slow paths come often, but not too often, and in all sorts of places.
void StressLazyDeoptimization(Thread& thread) {
  if (options().deoptimize_a_lot) {
    DeoptimizeOnReturn(thread, [](const Code&) { return true; });
  }
}

Ref NewSmall(Thread& thread, const Class* klass, int32_t length) {
  const Ref object = TryNew(thread, klass, length);
  if (!object) OnAllocationFailed(thread);
  return ReportSlowAllocation(thread, object);
}

// Each has the name of its `jit::Entry`.
namespace entry {

void Poll(Thread& thread) {
  OnCompiledPoll(thread);
  thread.Poll();
}

Ref NewInstance(Thread& thread, Class* klass) {
  StressLazyDeoptimization(thread);
  return NewSmall(thread, klass, 0);
}

Ref NewArray(Thread& thread, Class* klass, int32_t length) {
  StressLazyDeoptimization(thread);
  return length >= 0 && length <= jit::kMaxVirtualLength
             ? NewSmall(thread, klass, length)
             : vm::NewArray(thread, klass, length);
}

Ref NewMultiArray(Thread& thread, Class* klass, Ref lengths) {
  const std::span<const int32_t> movable = lengths.Elements<int32_t>();
  return vm::NewMultiArray(thread, klass,
                           std::vector(movable.begin(), movable.end()));
}

void MonitorEnter(Thread& thread, Ref object) {
  StressLazyDeoptimization(thread);
  continuations::LockObjectForFrame(thread, object);
}

void Throw(Thread& thread, Ref exception) { thread.exception = exception; }

void ThrowNullPointer(Thread& thread) {
  vm::Throw(thread, Throwable::kNullPointerException);
}

void ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length) {
  vm::ThrowIndexOutOfBounds(thread, index, length);
}

void ThrowClassCast(Thread& thread, Ref object, Class* klass) {
  vm::ThrowClassCast(thread, object.klass(), klass);
}

void ThrowArrayStore(Thread& thread, Ref value) {
  vm::ThrowArrayStore(thread, value.klass());
}

void ThrowDivisionByZero(Thread& thread) { vm::ThrowDivisionByZero(thread); }

void ThrowNegativeSize(Thread& thread, int32_t length) {
  ThrowFormatted(thread, Throwable::kNegativeArraySizeException, "%d", length);
}

void CountClass(jit::ClassCounts* counts, Ref object) {
  if (object) {
    counts->Note(object.header().class_index());
  } else {
    ++counts->nulls;
  }
}

void WakeContender(Thread& thread, Ref object) {
  vm::WakeContender(thread, object);
}

#define TENON_JIT_ROUTINE(name) using routines::name;
TENON_JIT_ROUTINES(TENON_JIT_ROUTINE)
#undef TENON_JIT_ROUTINE

using math::Cbrt;
using math::Cos;
using math::Exp;
using math::Log;
using math::Log10;
using math::Pow;
using math::Sin;
using math::Tan;
using math::Tanh;
using routines::CopyArray;
using routines::CopyBytes;
using routines::CopyReferences;
using routines::DoubleRemainder;
using routines::FloatRemainder;
using routines::TryClone;
using routines::TryNewArray;
int64_t NanoTime() { return MonotonicNanoseconds(); }

constexpr const uint8_t& Interpreter = *tenon_interpreter_entry;
constexpr const uint8_t& ExitCall = *tenon_call_runtime;
constexpr const uint8_t& SelectMethod = *tenon_select_method;
constexpr const uint8_t& HasLockedLately = *tenon_has_locked_lately;
constexpr const uint8_t& IsSubtype = *tenon_is_subtype;
constexpr const uint8_t& Deoptimize = *tenon_deoptimize_at_trap;

}  // namespace entry
}  // namespace

int64_t Decline() { return jit::kDeclined; }

Address AddressOf(jit::Entry which) {
  switch (which) {
#define TENON_JIT_ENTRY(name) \
  case jit::Entry::k##name:   \
    return Address(reinterpret_cast<uintptr_t>(&entry::name));
    TENON_JIT_ENTRIES(TENON_JIT_ENTRY)
#undef TENON_JIT_ENTRY
  }
  TENON_UNREACHABLE();
}

}  // namespace tenon::vm::compiler
