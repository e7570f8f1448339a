#include "collectors/compaction/last_resorts.h"

namespace tenon::collectors {

bool LastResorts::MakeRoom(
    Bytes size, FunctionRef<bool()> collect_partly,
    FunctionRef<void(const char*, Thoroughness)> collect_fully) {
  if (collect_partly() && heap_.CanClaim(size)) return true;

  collect_fully(kCause, Thoroughness::kQuick);
  const bool is_futile = GiveUpIfFutile();
  if (!is_futile && heap_.CanClaim(size)) return true;

  const Bytes used = heap_.used();
  collect_fully("Last Resort", Thoroughness::kLastResort);
  return heap_.CanClaim(size) &&
         (!is_futile || used - heap_.used() > noticeable());
}

void LastResorts::NoteFull(bool has_starved_program) {
  const bool is_futile =
      has_starved_program && heap_.capacity() - heap_.used() < noticeable();
  futile_in_a_row_ = is_futile ? futile_in_a_row_ + 1 : 0;
}

// A program that survives the error gets as much patience again.
bool LastResorts::GiveUpIfFutile() {
  constexpr int kPatience = 8;
  if (futile_in_a_row_ < kPatience || !options_.gives_up_if_futile) {
    return false;
  }
  futile_in_a_row_ = 0;
  return true;
}

}  // namespace tenon::collectors
