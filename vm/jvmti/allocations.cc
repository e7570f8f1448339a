// A thread's buffer is cut short where its next sample is due, so that the
// object which crosses that point takes the slow path, and no other pays.

#include "vm/jvmti/allocations.h"

#include <algorithm>
#include <atomic>
#include <random>

#include "classfile/bytecodes.h"
#include "vm/compiler/debugging.h"
#include "vm/core/era.h"
#include "vm/core/safepoints.h"
#include "vm/debugging/posting.h"
#include "vm/math/exponentials.h"
#include "vm/objects/allocation_watch.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::AnyWants;
using debugging::ThisThread;

constinit std::atomic<int32_t> interval = 512 * 1024;

struct Sampler {
  // The distances are random, so that no pattern of a program's can hide from
  // them.
  void PlanNext(const Thread& thread) {
    if (state == 0) state = thread.os_id;
    std::minstd_rand random(state);
    for (int i = 0; i < 3; ++i) state = random();
    planned_for = interval;
    const double chance = state / (std::minstd_rand::max() + 1.0);
    due = thread.mutator.allocated_bytes() +
          static_cast<uint64_t>(-math::Log(chance) * planned_for);
  }

  uint64_t due = 0;  // In the thread's allocated bytes.
  int32_t planned_for = -1;
  uint32_t state = 0;
  bool is_posting = false;
};

constinit thread_local Sampler sampler;

void EndBufferAfter(Thread& thread, uint64_t bytes) {
  heap::MutatorState& mutator = thread.mutator;
  mutator.end = std::min(
      mutator.end, mutator.top + bytes / heap::kWordSize * heap::kWordSize);
}

// Whether an agent that rewrote the bytecode would miss the allocation.
bool IsByVm(const Thread& thread) {
  using enum classfile::Opcode;
  const Frame top = Frame::Top(thread);
  if (!top || top.kind() != Frame::Kind::kInterpreted) {
    return !top || top.kind() != Frame::Kind::kCompiled;
  }
  const classfile::Opcode opcode =
      classfile::Instruction(top.code()->method->info->code->bytecode,
                             top.bci())
          .opcode();
  return opcode != kNew && opcode != kNewarray && opcode != kAnewarray &&
         opcode != kMultianewarray;
}

void Report(Thread& thread, Handle object) {
  const auto size = static_cast<jlong>(SizeOfObject(*object).count());
  if (IsByVm(thread)) {
    debugging::Post<JVMTI_EVENT_VM_OBJECT_ALLOC, jvmtiEventVMObjectAlloc>(
        thread, ThisThread(), object, object->klass(), size);
  }
  if (sampler.planned_for != interval) sampler.PlanNext(thread);
  if (thread.mutator.allocated_bytes() < sampler.due) return;
  debugging::Post<JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                  jvmtiEventSampledObjectAlloc>(thread, ThisThread(), object,
                                                object->klass(), size);
  sampler.PlanNext(thread);
}

void OnSlowAllocation(Thread& thread, Handle object) {
  if ((!AnyWants(JVMTI_EVENT_VM_OBJECT_ALLOC, thread) &&
       !AnyWants(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, thread)) ||
      sampler.is_posting || IsHoldingOffPauses()) {
    return;
  }
  const Era era = Era::Of(thread);
  sampler.is_posting = true;
  Report(thread, object);
  sampler.is_posting = false;
  // Compiled code takes its new object for young, which it may no longer be.
  const Frame top = Frame::Top(thread);
  if (!era.IsSameAs(Era::Of(thread)) && top &&
      top.kind() == Frame::Kind::kCompiled) {
    compiler::InterpretFrame(top);
  }
}

void TrimBuffer(Thread& thread) {
  const uint64_t allocated = thread.mutator.allocated_bytes();
  if (AnyWants(JVMTI_EVENT_VM_OBJECT_ALLOC, thread)) {
    EndBufferAfter(thread, 0);
  } else if (AnyWants(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, thread)) {
    const bool is_planned = sampler.planned_for == interval;
    EndBufferAfter(thread, is_planned
                               ? sampler.due - std::min(sampler.due, allocated)
                               : 0);
  }
}

void EndAllBuffers(Thread* current) {
  if (current == nullptr || allocation_watcher == nullptr) return;
  ForEachThreadInTurn(*current, [](Thread& each) { EndBufferAfter(each, 0); });
}

}  // namespace

void WatchAllocations(Thread* thread) {
  allocation_watcher = OnSlowAllocation;
  buffer_trimmer = TrimBuffer;
  EndAllBuffers(thread);
}

void SetSamplingInterval(Thread* thread, int32_t bytes) {
  interval = bytes;
  EndAllBuffers(thread);
}

}  // namespace tenon::vm::jvmti
