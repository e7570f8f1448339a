#include "vm/stacks/thread_roots.h"

#include "classfile/descriptor.h"
#include "classfile/reference_map.h"
#include "vm/compiler/compiler.h"
#include "vm/core/method_code.h"

namespace tenon::vm {
namespace {

// Two kinds of method use their receiver although their bytecode may not: a
// synchronized one that has yet to lock it, and Object's constructor.
bool NeedsReceiver(const Frame& frame) {
  const Method* method = frame.code()->method;
  if (frame.bci() != 0 || method->is_static()) return false;
  return method->holder->super == nullptr ||
         (frame.code()->is_synchronized && frame.lock_count() == 0);
}

void VisitInterpreted(const Frame& frame, RootVisitor visit) {
  const uint32_t first = NeedsReceiver(frame) ? 1 : 0;
  if (first == 1) visit(frame.slot(0).reference());
  // An instruction that has begun may have popped operands already.
  const uint32_t present = frame.slot_count();
  frame.code()->References().ForEachReference(
      frame.bci(), [&](uint32_t i) { return frame.slot(i).As<uint32_t>(); },
      [&](uint32_t i) {
        if (i >= first && i < present) visit(frame.slot(i).reference());
      });
}

void VisitNative(const Frame& frame, RootVisitor visit) {
  const Method* method = frame.At<Method*>(Frame::kNativeMethodOffset);
  if (method->argument_slots == 0) return;
  Slot* argument = frame.sp().As<Slot>();
  if (!method->is_static()) visit(argument++->reference());
  for (const std::string_view parameter :
       classfile::Parameters(method->descriptor->view())) {
    const BasicType type = classfile::TypeOf(parameter);
    if (type == BasicType::kReference) visit(argument->reference());
    argument += classfile::SlotCount(type);
  }
}

}  // namespace

void VisitThreadRoots(Thread& thread, RootVisitor visit) {
  thread.VisitRootsOutsideFrames(visit);
  for (Frame frame = Frame::Top(thread); frame; frame = frame.Caller()) {
    VisitRootsInFrame(thread, frame, visit);
  }
}

void VisitRootsInFrame(Thread& thread, const Frame& frame, RootVisitor visit) {
  switch (frame.kind()) {
    case Frame::Kind::kInterpreted:
      return VisitInterpreted(frame, visit);
    case Frame::Kind::kNative:
      return VisitNative(frame, visit);
    case Frame::Kind::kCompiled:
      return compiler::VisitFrameRoots(thread, frame, visit);
    case Frame::Kind::kEntry:
      return;
  }
}

}  // namespace tenon::vm
