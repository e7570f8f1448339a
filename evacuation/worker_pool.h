#ifndef TENON_EVACUATION_WORKER_POOL_H_
#define TENON_EVACUATION_WORKER_POOL_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/function_ref.h"
#include "base/os_thread.h"

namespace tenon::evacuation {

// The threads that help with a pause. They start when they are first needed.
//
// The thread that calls Run is worker 0 and begins at once. A helper joins when
// it wakes, unless worker 0 has finished by then, so a short pause never waits
// for the scheduler. Hence a task must claim its work piece by piece, and be
// complete whichever helpers turn up.
class WorkerPool {
 public:
  explicit WorkerPool(int size) : size_(size) {}
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  int size() const { return size_; }

  // Calls `task(worker)` on up to `workers` threads, and waits for those calls.
  void Run(int workers, FunctionRef<void(int)> task);
  // Calls `body(i)` for each i below `count`. The calls begin in order.
  void ForEach(int workers, size_t count, FunctionRef<void(size_t)> body);

  // From now on it adds up the time that more workers would have shortened:
  // that of each Run by several, less the longest piece of it that was
  // Indivisible.
  void StartTiming() { is_timed_ = true; }
  int64_t TakeSharedNanoseconds() { return std::exchange(shared_, 0); }
  // Within a task: does work that no other worker can take a part of.
  template <typename Piece>
  void Indivisible(const Piece& piece) {
    is_timed_ ? Time(piece) : piece();
  }

 private:
  // In `gate_`, beside the number of helpers that are inside.
  static constexpr uint32_t kOpen = uint32_t{1} << 31;

  void Time(FunctionRef<void()> piece);
  void StartHelpers(int count);
  void Help();
  bool TryEnter();
  bool TryTakeProcessor();
  void MoveToFreeProcessor();

  const int size_;
  std::vector<OsThread> helpers_;
  std::atomic<uint32_t> round_ = 0;
  std::atomic<uint32_t> gate_ = 0;
  std::atomic<bool> stopping_ = false;

  const FunctionRef<void(int)>* task_ = nullptr;
  int workers_ = 0;
  std::atomic<int> next_worker_ = 0;
  // A bit for each processor on which a worker of this round has begun.
  std::array<std::atomic<uint64_t>, 16> taken_ = {};

  bool is_timed_ = false;
  int64_t shared_ = 0;
  std::atomic<int64_t> longest_piece_ = 0;
};

// Hands out each index below a limit once.
class Claimer {
 public:
  void Reset(size_t limit) {
    limit_ = limit;
    next_.store(0, std::memory_order_relaxed);
  }

  template <typename Body>
  void ForEachClaimed(const Body& body) {
    for (size_t i;
         (i = next_.fetch_add(1, std::memory_order_relaxed)) < limit_;) {
      body(i);
    }
  }

 private:
  std::atomic<size_t> next_ = 0;
  size_t limit_ = 0;
};

// For a wait that is nearly always short. It yields in the end, because the
// thread that is waited for may need this processor.
class Backoff {
 public:
  void Wait();

 private:
  int spins_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_WORKER_POOL_H_
