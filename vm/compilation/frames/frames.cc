#include "vm/compilation/frames/frames.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <utility>

#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/frames/stop.h"
#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"
#include "vm/locks/monitors.h"
#include "vm/objects/objects.h"

namespace tenon::vm::compiler {

using jit::Scope;
using jit::Source;
using jit::Trap;

uint64_t ValueOf(Source source, const Code& code, Address fp, Ref objects) {
  switch (source.kind) {
    case Source::Kind::kFrameWord:
      return WordOf<uint64_t>(fp, source.index);
    case Source::Kind::kHalfFrameWord:
      return WordOf<uint32_t>(fp, source.index);
    case Source::Kind::kLane: {
      uint64_t bits = 0;
      std::memcpy(&bits, (fp - Bytes(source.index)).As<char>(), sizeof(bits));
      return bits;
    }
    case Source::Kind::kDatum:
      return code.datum(source.index);
    case Source::Kind::kVirtual:
      return objects
                 ? ElementAt(objects, static_cast<int32_t>(source.index)).bits()
                 : 0;
    default:
      return source.index;
  }
}

Address StubForFaultAt(Address pc) {
  if (registry == nullptr) return {};
  const auto place = registry.load()->cache->TryFind(pc + Bytes(1));
  return place && Stop(*place).record.ReadSummary().trap == Trap::kFault
             ? Address(tenon_deoptimize_at_trap)
             : Address();
}

void DeoptimizeOnReturn(Thread& thread,
                        FunctionRef<bool(const Code&)> is_chosen) {
  for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
    if (frame.kind() == Frame::Kind::kCompiled && is_chosen(Stop(frame).code)) {
      DeoptimizeOnReturn(frame);
    }
  }
}

void DeoptimizeOnReturn(const Frame& frame) {
  if (IsRedirected(frame)) return;
  OriginalReturn(frame.fp()) =
      std::exchange(frame.pc(), Address(tenon_deoptimize_on_return));
}

Code& CodeOf(const Frame& frame) { return Stop(frame).code; }

void ForEachRunningCode(Thread& thread, FunctionRef<void(Code&)> visit) {
  for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
    if (frame.kind() == Frame::Kind::kCompiled) visit(Stop(frame).code);
  }
}

// A walk asks for one activation after another, so the thread keeps its place
// in the record. That frame is still on the stack, so its code is still there.
bool DescribeFrame(Thread& /*thread*/, const Frame& frame, int depth,
                   JavaFrame& activation) {
  static constinit thread_local struct {
    Address fp;
    Address pc;
    int depth;
    int count;
    std::optional<jit::FrameRecord> record;
  } place = {};
  if (depth == 0 || depth != place.depth || frame.fp() != place.fp ||
      frame.pc() != place.pc || IsRedirected(frame)) {
    jit::FrameRecord record = Stop(frame).record;
    const auto count = static_cast<int>(record.ReadSummary().scope_count);
    for (int i = 0; i < std::min(depth, count); ++i) record.ReadScope();
    place = {frame.fp(), frame.pc(), depth, count, record};
  }
  if (depth >= place.count || !place.record) return false;
  ++place.depth;
  const Scope scope = place.record->ReadScope();
  activation = {Unwrap(scope.method), scope.bci, scope.real_locks()};
  return true;
}

Ref ReferenceInLocal(const Frame& frame, int depth, uint32_t local) {
  Stop stop(frame);
  for (uint32_t left = stop.record.ReadSummary().scope_count; left > 0;
       --left) {
    stop.record.ReadScope();
  }
  while (depth-- > 0) stop.record.ForEachSource([](Source) {});
  uint64_t bits = 0;
  uint32_t slot = 0;
  stop.record.ForEachSource([&](Source source) {
    if (slot++ == local) bits = ValueOf(source, stop.code, frame.fp(), nullptr);
  });
  return Ref(bits);
}

void VisitFrameRoots(Thread& /*thread*/, const Frame& frame,
                     RootVisitor visit) {
  Stop(frame).record.ForEachReferenceWord(
      [&](uint32_t word) { visit(&WordOf<Ref>(frame.fp(), word)); });
}

std::optional<Continuation> Unwind(Thread& thread, const Frame& frame) {
  Stop stop(frame);
  if (stop.safepoint.landing_offset != 0 && !IsRedirected(frame)) {
    return Continuation{
        .pc = stop.code.entry() + Bytes(stop.safepoint.landing_offset),
        .fp = frame.fp(),
        .sp = frame.sp(),
        .rax = Slot::Of(thread.TakeException())};
  }
  uint64_t locks = 0;
  // A debugger may be waiting for this frame.
  bool needs_interpreter =
      IsRedirected(frame) && thread.watch != Thread::Watch::kNone;
  for (uint32_t left = stop.record.ReadSummary().scope_count; left > 0;
       --left) {
    const Scope scope = stop.record.ReadScope();
    // Leaving with any other lock than the method's own is an error.
    const uint32_t own_locks =
        Unwrap(scope.method)->Is(classfile::kAccSynchronized) ? 1 : 0;
    needs_interpreter |= scope.has_handler || scope.lock_count > own_locks;
    locks += scope.real_locks();
  }
  if (!needs_interpreter) {
    UnlockNewest(thread, locks);
    return std::nullopt;
  }
  if (!IsRedirected(frame)) OriginalReturn(frame.fp()) = frame.pc();
  return Continuation{.pc = Address(tenon_deoptimize_on_return),
                      .fp = frame.fp(),
                      .sp = frame.sp()};
}

}  // namespace tenon::vm::compiler
