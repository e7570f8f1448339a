#include "collectors/common/caretaker.h"

#include <algorithm>

namespace tenon::collectors {

void Caretaker::Stop() {
  stopping_ = true;
  parker_.Unpark();
  if (started_) thread_.Join();
}

void Caretaker::Prompt() {
  if (started_) return parker_.Unpark();
  // If the system refuses, the chores wait for the next prompt.
  started_ = thread_.Start(
      "GC Caretaker", [](void* self) { static_cast<Caretaker*>(self)->Run(); },
      this);
}

void Caretaker::Run() {
  while (!stopping_) parker_.Park(round_(argument_));
}

int64_t IdleWatch::Observe(const Reading& now) {
  constexpr Bytes kTrickle = MiB(8);
  latest_ = now;
  if (now.collections != quiet_since_.collections ||
      now.allocated > quiet_since_.allocated + kTrickle) {
    quiet_since_ = now;
  }
  if (delay_ == 0 || now.surplus < kWorthwhile) return INT64_MAX;
  if (now.surplus >= surplus_left_ + kWorthwhile) wait_ = delay_;
  return std::max<int64_t>(
      0, quiet_since_.time + std::max(wait_, least_wait_) - now.time);
}

void IdleWatch::Collected(const Reading& now) {
  constexpr int64_t kWaitPerWork = 50;
  constexpr int64_t kHour = 3'600'000'000'000;
  least_wait_ = (now.time - latest_.time) * kWaitPerWork;
  wait_ = now.surplus + kWorthwhile <= latest_.surplus
              ? delay_
              : std::max(delay_, std::min(wait_ * 4, kHour));
  surplus_left_ = now.surplus;
  quiet_since_ = now;
}

}  // namespace tenon::collectors
