#include "vm/continuations/carrier.h"

#include <pthread.h>

#include <utility>

#include "base/check.h"

namespace tenon::vm::continuations {

void Carrier::Renew() {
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
  } else {
    current_->Forget();
  }
  current_->lost_tokens_ = compiler::lost_tokens;
}

void Carrier::Forget() {
  maps_.fill({});
  roots_.clear();
}

const StackMap* Carrier::Learn(Thread& thread, Frame frame) {
  if (roots_.size() > kMostRoots) Forget();
  const auto first = static_cast<uint32_t>(roots_.size());
  compiler::VisitFrameRoots(thread, frame, [&](Ref* root) {
    roots_.push_back(
        static_cast<int32_t>(Address(root).value() - frame.fp().value()));
  });
  const compiler::CodeOfFrame code = compiler::DescribeCode(frame);
  // Code that has no token may be freed, and nothing would say so.
  const bool may_stay = code.goes_with_pc && code.token->GetWeak();
  StackMap& map = maps_[IndexOf(frame.pc())];
  map = {.pc = may_stay ? frame.pc() : Address(),
         .token = code.token,
         .is_suspect = code.is_suspect,
         .first_root = first,
         .root_count = static_cast<uint32_t>(roots_.size() - first)};
  return &map;
}

void Carrier::Grow(size_t count) {
  objects_.resize(count + count / 2);
  offsets_.resize(objects_.size());
  links_.resize(objects_.size());
}

}  // namespace tenon::vm::continuations
