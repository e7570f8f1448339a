#ifndef TENON_HEAP_SNAPSHOT_H_
#define TENON_HEAP_SNAPSHOT_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/mutex.h"
#include "base/units.h"
#include "heap/mark_bitmap.h"
#include "heap/mutator_state.h"
#include "heap/object.h"

namespace tenon::heap {

// What a concurrent marker shares with the barriers: "snapshot at the
// beginning".
//
// A marking decides only about the objects that it covers, which are those that
// existed when it began; newer ones count as live. It must find each one that
// was reachable then. A mutator could hide one by overwriting the last path to
// it, or could make a weakly held one strong again, so barriers Keep what they
// overwrite and what they load weakly.
//
// Keep marks the object on the spot, and lists it in a chunk that only its own
// thread writes. The chunks belong to the snapshot, and the marker reads them
// while they fill. So a barrier takes no lock, and a thread has nothing to
// flush, at the end of a marking or at its own.
class Snapshot {
 public:
  enum class State : uint8_t { kNone, kMarking, kComplete };

  Snapshot() = default;
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot() { DropKept(); }

  void Initialize(Address base, Offset* limits, int region_shift,
                  MarkBitmap marks);

  Address base() const { return base_; }
  MarkBitmap marks() const { return marks_; }

  // It changes only in a pause.
  State state() const { return state_; }
  void set_state(State state) {
    state_ = state;
    if (state == State::kNone) DropKept();
  }
  // Generated code reads the state from its thread.
  void Inform(MutatorState& mutator) const {
    mutator.barrier_flags &= ~uint64_t{MutatorState::kMarking};
    if (state_ == State::kMarking) {
      mutator.barrier_flags |= MutatorState::kMarking;
    }
  }

  // In each region the objects below a limit are covered. A null limit is none.
  Offset& LimitAt(Offset place) const {
    return limits_[place.value() >> region_shift_];
  }
  bool Covers(Offset object) const { return object < LimitAt(object); }
  bool IsUnreached(Offset object) const {
    return Covers(object) && !marks_.IsMarked(object);
  }
  bool IsGarbage(Offset object) const {
    return state_ == State::kComplete && IsUnreached(object);
  }

  void Keep(Offset object) {
    if (IsUnreached(object)) MarkAndList(object);
  }
  // The objects that Keep has marked, whose slots are yet to be scanned.
  std::vector<Offset> TakeKept();
  // If not, and no thread is in Keep, TakeKept would find nothing.
  bool MayHaveKept() const { return may_have_kept_; }
  // Frees the chunks, when a marking is over and no thread is in Keep.
  void DropKept();

 private:
  struct Chunk;

  void MarkAndList(Offset object);
  Chunk*& ChunkOfThisThread() const;
  void AdoptNewChunks() TENON_REQUIRES(mutex_);

  Address base_;
  Offset* limits_ = nullptr;
  int region_shift_ = 0;
  MarkBitmap marks_;
  State state_ = State::kNone;
  // No other marking in the process has the same. By it a thread knows whether
  // the chunk that it remembers still exists.
  uint64_t serial_ = 0;

  alignas(kCacheLineSize) std::atomic<bool> may_have_kept_ = false;
  alignas(kCacheLineSize) std::atomic<Chunk*> new_chunks_ = nullptr;
  // Among collectors only.
  Mutex mutex_;
  std::vector<Chunk*> open_chunks_ TENON_GUARDED_BY(mutex_);
};

}  // namespace tenon::heap

#endif  // TENON_HEAP_SNAPSHOT_H_
