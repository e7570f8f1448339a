#include "vm/recorder/store.h"

#include <utility>

#include "vm/objects/known.h"
#include "vm/settings/options.h"

namespace tenon::vm::recorder {
namespace {

constexpr size_t kPieceSize = KiB(64).count();

constexpr char kStringPool[] = "jdk/jfr/internal/StringPool";
constinit KnownClass string_pool(kStringPool);
// Java adds a string again if it last did so in another generation.
constinit KnownField<int16_t> string_generation(kStringPool, "generation");

}  // namespace

int64_t TicksAt(int64_t monotonic_nanoseconds) {
  return monotonic_nanoseconds - options().start_time + 1;
}

Store::Access::Access() {
  mutex_.Lock();
  if (instance_ == nullptr) instance_ = new Store;
}

void Store::Add(std::string_view event) {
  if (events_.empty() || events_.back().size() + event.size() > kPieceSize) {
    events_.emplace_back().reserve(kPieceSize);
  }
  events_.back() += event;
  size_ += event.size();
  if (has_file) {
    if (size_ + constants_->untaken_size() > capacity / 2) is_write_due = true;
    return;
  }
  while (size_ > capacity && events_.size() > 1) {
    size_ -= events_.front().size();
    events_.pop_front();
  }
  if (IsClogged()) is_write_due = true;
}

Batch Store::Take() {
  size_ = 0;
  is_write_due = false;
  return {constants_->Take(), std::exchange(events_, {})};
}

void Store::BeginEpoch() {
  Take();
  constants_ = std::make_unique<Constants>();
  // First, as whoever sees the new epoch must not trust the old strings.
  if (string_pool.IfLoaded() != nullptr) {
    string_generation.SetStatic(
        static_cast<int16_t>(string_generation.GetStatic() + 1));
  }
  ++epoch;
}

}  // namespace tenon::vm::recorder
