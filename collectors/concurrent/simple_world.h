#ifndef TENON_COLLECTORS_CONCURRENT_SIMPLE_WORLD_H_
#define TENON_COLLECTORS_CONCURRENT_SIMPLE_WORLD_H_

#include <atomic>
#include <vector>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "collectors/concurrent/client.h"
#include "heap/mutator_state.h"

namespace tenon::collectors::concurrent {

// The threads' part of the client contract, in its plainest form: errands are
// done while all mutators are stopped. That suits a language with few threads
// and small stacks, whose client derives from this.
//
// A mutator is running from Join to Leave, except in WhileSafe, and calls Poll
// now and then at a place where all its references are in roots.
class SimpleWorld {
 public:
  // Attach a mutator to the collector after Join, and detach it before Leave.
  void Join(heap::MutatorState& mutator);
  void Leave(heap::MutatorState& mutator);
  void Poll() {
    if (is_stopping_.load(std::memory_order_relaxed)) WhileSafe([] {});
  }

  void WhileSafe(FunctionRef<void()> action);
  // Not for a running mutator.
  void WithWorldStopped(FunctionRef<void()> pause);
  void ForEachMutator(Errand visit) const;
  PauseTimes Pause(FunctionRef<void()> prepare, FunctionRef<void()> pause,
                   Errand errand);
  void Handshake(Errand errand);

 private:
  void BecomeRunning() TENON_REQUIRES(mutex_);
  void BecomeSafe() TENON_REQUIRES(mutex_);

  Mutex mutex_;
  ConditionVariable changed_;
  int running_ TENON_GUARDED_BY(mutex_) = 0;
  // Mutators that a stop has held up. They go on before the next one begins.
  int held_ TENON_GUARDED_BY(mutex_) = 0;
  std::atomic<bool> is_stopping_ = false;
  // Tells the thread that has stopped the world from the others.
  std::atomic<const void*> stopper_ = nullptr;
  std::vector<heap::MutatorState*> mutators_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_SIMPLE_WORLD_H_
