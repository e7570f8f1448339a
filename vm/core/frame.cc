#include "vm/core/frame.h"

#include "classfile/descriptor.h"
#include "classfile/reference_map.h"
#include "vm/compiler/compiler.h"
#include "vm/core/method_code.h"
#include "vm/core/mount.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"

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

Frame::Frame(Address callee_fp) {
  if (callee_fp.is_null()) return;
  fp_ = *callee_fp.As<Address>();
  sp_ = callee_fp + Bytes(2 * sizeof(Address));
}

Frame Frame::Top(const Thread& thread) { return Frame(thread.exit_frame); }

Frame Frame::Caller() const {
  return Frame(kind() == Kind::kEntry ? At<Address>(kOuterExitOffset) : fp_);
}

Frame::Kind Frame::kind() const {
  const Address at = pc();
  if (at < Address(tenon_interpreter_entry) || at >= Address(tenon_stubs_end)) {
    return Kind::kCompiled;
  }
  if (at == Address(tenon_entry_return)) return Kind::kEntry;
  return at == Address(tenon_native_return) ? Kind::kNative
                                            : Kind::kInterpreted;
}

uint32_t Frame::bci() const {
  return static_cast<uint32_t>(At<uint8_t*>(kInstructionOffset) -
                               code()->bytes);
}

void Frame::VisitRoots(Thread& thread, RootVisitor visit) const {
  switch (kind()) {
    case Kind::kInterpreted:
      return VisitInterpreted(*this, visit);
    case Kind::kNative:
      return VisitNative(*this, visit);
    case Kind::kCompiled:
      return compiler::VisitFrameRoots(thread, *this, visit);
    case Kind::kEntry:
      return;
  }
}

JavaFrames JavaFrames::OfCurrent(Thread& thread) {
  const Mount* mount = VirtualThreadMount(thread);
  return {thread, Frame::Top(thread), mount != nullptr ? mount->fp : Address()};
}

JavaFrames JavaFrames::OfCarrier(Thread& thread) {
  const Mount* mount = VirtualThreadMount(thread);
  return {thread,
          mount != nullptr ? Frame::CallerOf(mount->fp) : Frame::Top(thread),
          Address()};
}

bool JavaFrames::Next(JavaFrame& next) {
  while (frame_ && frame_.fp() != end_) {
    const Frame frame = frame_;
    const Frame::Kind kind = frame.kind();
    if (kind == Frame::Kind::kCompiled &&
        compiler::DescribeFrame(*thread_, frame, depth_++, next)) {
      return true;
    }
    depth_ = 0;
    frame_ = frame.Caller();
    if (kind == Frame::Kind::kInterpreted) {
      next = {frame.code()->method, frame.bci(),
              static_cast<uint32_t>(frame.lock_count())};
      return true;
    }
    if (kind == Frame::Kind::kNative) {
      next = {frame.At<Method*>(Frame::kNativeMethodOffset), 0};
      return true;
    }
  }
  return false;
}

}  // namespace tenon::vm
