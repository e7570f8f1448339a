#include "vm/continuations/carrier.h"

#include <pthread.h>

#include <utility>

#include "base/check.h"
#include "classfile/reference_map.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_group.h"
#include "vm/core/method_code.h"
#include "vm/stacks/thread_roots.h"

namespace tenon::vm::continuations {
namespace {

// An interpreted frame's roots go with its instruction, and with how many of
// that instruction's operands it has popped. No address uses the high bits.
Address KeyOfInterpreted(const Frame& frame) {
  constexpr int kAddressBits = 47;
  return Address(frame.At<uint64_t>(Frame::kInstructionOffset) |
                 uint64_t{frame.slot_count()} << kAddressBits);
}

// Not so in a subroutine, nor in a frame that may have yet to take its lock.
bool GoesWithInstruction(const Frame& frame) {
  bool is_in_subroutine = false;
  frame.code()->References().ForEachReference(
      frame.bci(),
      [&](uint32_t i) {
        is_in_subroutine = true;
        return frame.slot(i).As<uint32_t>();
      },
      [](uint32_t /*slot*/) {});
  return !is_in_subroutine &&
         !(frame.bci() == 0 && frame.code()->is_synchronized);
}

// Fills in all but the roots. Returns whether it holds for every frame that has
// the same key.
bool Describe(const Frame& frame, StackMap& map) {
  if (frame.kind() == Frame::Kind::kCompiled) {
    const compiler::CodeOfFrame code = compiler::DescribeCode(frame);
    map.token = code.token->GetWeak();
    map.lacks_token = !map.token;
    map.is_suspect = *code.is_suspect;
    return code.goes_with_pc && !map.lacks_token && !map.is_suspect;
  }
  if (frame.kind() != Frame::Kind::kInterpreted) return false;
  const ClassGroup& group = *frame.code()->method->holder->group;
  if (group.is_unloadable) map.token = group.anchor.load()->Get();
  return GoesWithInstruction(frame);
}

}  // namespace

void Carrier::Renew(const Thread& current) {
  static const pthread_key_t owner = [] {
    pthread_key_t key;
    TENON_CHECK(pthread_key_create(&key, [](void* /*carrier*/) {
                  delete std::exchange(current_, nullptr);
                }) == 0);
    return key;
  }();
  if (current_ == nullptr) {
    current_ = new Carrier;
    pthread_setspecific(owner, current_);
  }
  current_->Forget();
  current_->viewed_ = nullptr;
  current_->era_ = Era::Of(current);
}

void Carrier::Forget() {
  for (const uint32_t index : taken_) maps_[index].key = {};
  taken_.clear();
  later_groups_.clear();
}

[[clang::preserve_most]] const StackMap* Carrier::MapOf(Thread& thread,
                                                        Frame frame) {
  const Address key = frame.kind() == Frame::Kind::kInterpreted
                          ? KeyOfInterpreted(frame)
                          : frame.pc();
  for (size_t i = IndexOf(key); !maps_[i].key.is_null(); i = (i + 1) & mask_) {
    if (maps_[i].key == key) return &maps_[i];
  }
  return Learn(thread, frame, key);
}

const StackMap* Carrier::Learn(Thread& thread, Frame frame, Address key) {
  if (taken_.size() * 2 >= maps_.size() || later_groups_.size() > kMostPlaces) {
    Forget();
    if (maps_.size() < kMostPlaces) maps_.resize(maps_.size() * 2);
    mask_ = maps_.size() - 1;
  }
  StackMap map = {.second_group = static_cast<uint32_t>(later_groups_.size())};
  StackMap::Group* group = &map.first_group;
  VisitRootsInFrame(thread, frame, [&](Ref* root) {
    const uint32_t taken = map.count++ % StackMap::kGroupSize;
    if (taken == 0) group = &later_groups_.emplace_back();
    group->rbegin()[taken] =
        static_cast<int32_t>(Address(root).value() - frame.fp().value());
  });
  if (!Describe(frame, map)) return &(passing_ = map);
  size_t index = IndexOf(key);
  while (!maps_[index].key.is_null()) index = (index + 1) & mask_;
  taken_.push_back(static_cast<uint32_t>(index));
  map.key = key;
  return &(maps_[index] = map);
}

void Carrier::Grow(size_t count) {
  objects_.resize(count + count / 2);
  places_.resize(objects_.size());
  frames_.resize(objects_.size());
}

}  // namespace tenon::vm::continuations
