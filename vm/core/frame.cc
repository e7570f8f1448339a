#include "vm/core/frame.h"

#include "classfile/descriptor.h"
#include "classfile/reference_map.h"
#include "vm/compiler/compiler.h"
#include "vm/core/method_code.h"
#include "vm/core/mount.h"
#include "vm/core/special_accesses.h"
#include "vm/core/stubs.h"
#include "vm/core/thread.h"
#include "vm/core/upcalls.h"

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

JavaFrames::JavaFrames(Thread& thread)
    : thread_(&thread), frame_(Frame::Top(thread)), mount_(thread.mount) {}

JavaFrames JavaFrames::OfCurrent(Thread& thread) {
  const Mount* mount = VirtualThreadMount(thread);
  return mount != nullptr ? Within(thread, *mount) : JavaFrames(thread);
}

JavaFrames JavaFrames::OfCarrier(Thread& thread) {
  JavaFrames frames(thread);
  if (const Mount* mount = VirtualThreadMount(thread)) {
    frames.frame_ = Frame::CallerOf(mount->fp);
    frames.mount_ = mount->outer;
  }
  return frames;
}

JavaFrames JavaFrames::Within(Thread& thread, const Mount& last) {
  JavaFrames frames(thread);
  frames.end_ = last.fp;
  return frames;
}

JavaFrames JavaFrames::Frozen(Thread& thread, Ref continuation) {
  JavaFrames frames = OnStack(thread);
  frames.frame_ = Frame();
  frames.EnterFrozen(continuation);
  return frames;
}

JavaFrames JavaFrames::OnStack(Thread& thread) {
  JavaFrames frames(thread);
  frames.mount_ = nullptr;
  return frames;
}

void JavaFrames::EnterFrozen(Ref continuation) {
  std::vector<uint64_t> words = CopyFrozenFrames(continuation);
  if (words.empty()) return;
  frozen_ = std::make_shared<const std::vector<uint64_t>>(std::move(words));
  after_frozen_ =
      std::exchange(frame_, Frame::CallerOf(Address(frozen_->data())));
}

void JavaFrames::Advance() {
  depth_ = 0;
  frame_ = frame_.Caller();
  if (!frame_) {
    frame_ = std::exchange(after_frozen_, Frame());
  } else if (mount_ != nullptr && frame_.fp() == mount_->fp) {
    const Handle continuation =
        std::exchange(mount_, mount_->outer)->continuation;
    EnterFrozen(LoadRoot(*continuation.operator->()));
  }
}

bool JavaFrames::Next(JavaFrame& next) {
  while (frame_ && frame_.fp() != end_) {
    const Frame frame = last_frame_ = frame_;
    const Frame::Kind kind = frame.kind();
    if (kind == Frame::Kind::kCompiled &&
        compiler::DescribeFrame(*thread_, frame, depth_++, next)) {
      return true;
    }
    if (kind == Frame::Kind::kInterpreted) {
      next = {frame.code()->method, frame.bci(),
              static_cast<uint32_t>(frame.lock_count())};
    } else if (kind == Frame::Kind::kNative) {
      next = {frame.At<Method*>(Frame::kNativeMethodOffset), 0};
    }
    Advance();
    if (kind == Frame::Kind::kInterpreted || kind == Frame::Kind::kNative) {
      return true;
    }
  }
  return false;
}

Ref JavaFrames::ReferenceInLocal(uint32_t local) const {
  return last_frame_.kind() == Frame::Kind::kCompiled
             ? compiler::ReferenceInLocal(last_frame_, depth_ - 1, local)
             : last_frame_.slot(local).As<Ref>();
}

}  // namespace tenon::vm
