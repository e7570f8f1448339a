#include "vm/stacks/java_frames.h"

#include <utility>

#include "vm/compiler/compiler.h"
#include "vm/core/special_accesses.h"
#include "vm/stacks/frozen_stack.h"

namespace tenon::vm {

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
  std::vector<uint64_t> words = FrozenStack(continuation).Copy();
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
