#ifndef TENON_COLLECTORS_CONCURRENT_CONCURRENT_COLLECTOR_H_
#define TENON_COLLECTORS_CONCURRENT_CONCURRENT_COLLECTOR_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "barriers/load_reference_support.h"
#include "base/function_ref.h"
#include "base/mutex.h"
#include "collectors/activity.h"
#include "collectors/common/caretaker.h"
#include "collectors/common/collector_log.h"
#include "collectors/compaction/compactor.h"
#include "collectors/compaction/last_resorts.h"
#include "collectors/concurrent/common.h"
#include "collectors/concurrent/cycle.h"
#include "collectors/concurrent/generation_policy.h"
#include "collectors/concurrent/invariants.h"
#include "collectors/concurrent/placement.h"
#include "collectors/options.h"
#include "evacuation/worker_pool.h"
#include "heap/heap.h"
#include "heap/mutator_state.h"

namespace tenon::collectors {

// Marks, evacuates and updates two generations while the mutators run. A
// mutator that finds no memory runs cycles itself, and stops the others only to
// compact the heap, if those have not helped. It needs the load-reference
// barrier set, made from barrier_support(). collectors/no_collector.h describes
// the other members.
//
// Its thread starts at first need, and may be waiting for any mutator that
// runs. So all of them detach before it is destroyed.
template <concurrent::Client Client>
class ConcurrentCollector {
 public:
  using Phase = concurrent::Phase;
  using Scope = concurrent::Scope;

  static constexpr const char* kName = "Concurrent";
  // Monitoring libraries tell a cycle from a pause only by HotSpot's names.
  static constexpr Pool kPools[] = {Pool::Rest("Shenandoah")};
  static constexpr Activity kActivities[] = {
      {"Cycle", "Shenandoah Cycles", "end of GC cycle"},
      {"Pause", "Shenandoah Pauses", "end of GC pause"},
      {"Full", "Full Collections", "end of major GC"}};
  static constexpr Description kDescription = {kPools, kActivities};

  ConcurrentCollector(heap::Heap& heap, Client& client, const Options& options)
      : common_{heap, client, options} {
    common_.regions.set_reserve(common_.heuristics.reserve());
  }
  ConcurrentCollector(const ConcurrentCollector&) = delete;
  ConcurrentCollector& operator=(const ConcurrentCollector&) = delete;
  ~ConcurrentCollector() { caretaker_.Stop(); }

  barriers::LoadReferenceSupport<typename Client::Slot>& barrier_support() {
    return common_.relocation;
  }

  void Attach(heap::MutatorState& mutator) { common_.regions.Attach(mutator); }
  void Detach(heap::MutatorState& mutator) { common_.regions.Retire(mutator); }

  heap::Offset Allocate(heap::MutatorState& mutator, Bytes size) {
    if (options_.stress_interval != 0) [[unlikely]] {
      Stress();
    }
    if (common_.pacer.IsAhead(common_.regions.allocated())) [[unlikely]] {
      Pace(size);
    }
    if (common_.prefaulter.IsBehind(size)) [[unlikely]] {
      client_.WhileSafe([&] { common_.prefaulter.CatchUp(size); });
    }
    const heap::Offset object =
        common_.regions.TryAllocate(mutator, size, Reserve::kSpare);
    if (object.is_null()) [[unlikely]] {
      return AllocateInStall(mutator, size);
    }
    if (common_.heuristics.WantsCycle() || common_.prefaulter.IsDue()) {
      WakeBackground();
    }
    return object;
  }

  // The calling mutator runs a whole cycle, and the others go on meanwhile.
  void Collect(const char* cause) {
    // A cycle that is under way may have found alive what has since died.
    const uint64_t before = wholes_begun_;
    // Whoever begins the next gives it this cause.
    common_.requested_cause = cause;
    client_.WhileSafe([&] {
      while (wholes_ended_ <= before) {
        const Baton::Hold hold(common_.baton, Baton::Claim::kRequest);
        if (wholes_ended_ > before) return;
        if (IsIdle()) common_.requested_cause = cause;
        Step();
      }
    });
  }

  void CollectConcurrently(const char* cause, Surplus surplus) {
    Collect(cause);
    if (surplus == Surplus::kKeep) return;
    client_.WhileSafe([&] {
      const Baton::Hold hold(common_.baton, Baton::Claim::kRequest);
      if (!IsIdle()) return;
      common_.regions.ReturnMemory(options_.initial_heap_size);
      common_.prefaulter.Reset();
    });
  }

  // Has a whole cycle begin soon, and does not wait for it.
  void HastenMarking(const char* cause) {
    if (!HasBackground()) return Collect(cause);
    common_.requested_cause = cause;
    WakeBackground();
  }

  Usage usage() const {
    return common_.log.usage(common_.heuristics.committed());
  }

 private:
  friend struct ConcurrentTestPeer;

  using Baton = concurrent::Baton;
  using Reserve = concurrent::Regions::Reserve;

  // Made at the first collection. Only the holder of the baton uses it.
  struct Machinery {
    explicit Machinery(concurrent::Common<Client>& common)
        : parallel_workers(common.options.ParallelWorkers()),
          concurrent_workers(std::max(1, common.options.ConcurrentWorkers())),
          pool(std::max(parallel_workers, concurrent_workers)),
          cycle(common, pool) {
      common.log.DescribeHeap();
    }

    const int parallel_workers;
    const int concurrent_workers;
    evacuation::WorkerPool pool;
    concurrent::Cycle<Client> cycle;
  };

  Machinery& machinery() {
    if (!machinery_) machinery_ = std::make_unique<Machinery>(common_);
    return *machinery_;
  }
  bool IsIdle() const { return begun_ == ended_; }

  // These need the baton.

  static const char* NameOf(Scope scope) {
    switch (scope) {
      case Scope::kYoung:
        return "Young";
      case Scope::kOldStart:
        return "Concurrent Start";
      case Scope::kMixed:
        return "Mixed";
      case Scope::kWhole:
        return "Stress";
    }
  }

  void Begin(Scope scope, const char* cause) {
    ++begun_;
    if (scope == Scope::kWhole) ++wholes_begun_;
    machinery().cycle.Begin(scope, cause);
  }
  void CountEnd() {
    if (machinery_->cycle.scope() == Scope::kWhole) ++wholes_ended_;
    ++ended_;
  }

  void Step() {
    concurrent::Cycle<Client>& cycle = machinery().cycle;
    if (!IsIdle()) {
      cycle.Step(machinery_->concurrent_workers);
      if (cycle.phase() != Phase::kIdle) return;
      CountEnd();
      ReturnMemory();
    } else if (const char* cause = common_.requested_cause.exchange(nullptr)) {
      Begin(Scope::kWhole, cause);
    } else if (cycle.IsSliceDue()) {
      cycle.TraceSlice(machinery_->concurrent_workers);
    } else {
      const Scope scope = cycle.NextScope();
      Begin(scope, NameOf(scope));
    }
  }

  void ReturnMemory() {
    common_.regions.ReturnMemory(is_shrinking_
                                     ? options_.initial_heap_size
                                     : common_.heuristics.worth_keeping());
    common_.prefaulter.Reset();
    if (std::exchange(is_shrinking_, false)) {
      idle_watch_.Collected(ReadActivity());
    }
  }

  // With all the workers, as a mutator is waiting.
  void FinishCycle() {
    if (IsIdle()) return;
    concurrent::Cycle<Client>& cycle = machinery_->cycle;
    while (cycle.phase() != Phase::kIdle) {
      cycle.Step(machinery_->parallel_workers);
    }
    CountEnd();
  }

  // Between cycles, with the world stopped. The program has been held up since
  // `start`.
  void CollectFull(const char* cause, Thoroughness thoroughness,
                   int64_t start) {
    ++begun_;
    ++wholes_begun_;
    common_.requested_cause = nullptr;
    machinery().cycle.Abandon();
    client_.ForEachMutator(
        [&](heap::MutatorState& mutator) { common_.regions.Retire(mutator); });
    common_.regions.ForgetAges();
    LogEntry log = LogEntry::BeginPause(common_.log, "Full", cause);
    Compactor(heap_, client_, machinery().pool, machinery().parallel_workers)
        .Run(thoroughness, log);
    ListOldObjects();
    log.EndPhase("List old objects");
    machinery_->cycle.Restart();
    last_resorts_.NoteFull(common_.heuristics.EndFull(
        start, MonotonicNanoseconds(), common_.regions.allocated()));
    common_.regions.set_reserve(common_.heuristics.reserve());
    log.End(common_.heuristics.committed());
    heap::AfterCollection(client_, {.free = heap_.capacity() - heap_.used(),
                                    .was_whole_heap = true});
    ++wholes_ended_;
    ++ended_;
    if (options_.verify) {
      concurrent::Invariants<Client>(common_, "after a full collection")
          .CheckGraph();
    }
  }

  // A compaction leaves each region walkable.
  void ListOldObjects() {
    const std::vector<heap::RegionIndex> heads = common_.regions.MakeAllOld();
    const auto list = [&](size_t i) {
      for (heap::Extent rest = heap_.UsedPartOf(heads[i]);
           rest.begin < rest.end;) {
        const heap::Object object = heap_.At(rest.begin);
        const heap::Header header = object.header();
        if (header.is_filler()) {
          rest.begin += Bytes(header.filler_size());
          continue;
        }
        common_.regions.objects().MarkAlone(rest.begin);
        if (heap_.region(heads[i]).is_humongous()) return;
        rest.begin += client_.ShapeOf(header.class_index()).SizeOf(object);
      }
    };
    machinery_->pool.ForEach(machinery_->parallel_workers, heads.size(), list);
  }

  // Tries ever more costly cycles. All that was allocated during one is still
  // there after it.
  bool MakeRoomByCycles(Bytes size) {
    const auto has_room = [&] {
      return common_.regions.available() > last_resorts_.noticeable() &&
             heap_.CanClaim(size);
    };
    const auto makes_room = [&](Scope scope) {
      Begin(scope, LastResorts::kCause);
      FinishCycle();
      return has_room();
    };
    if (!IsIdle()) {
      FinishCycle();
      if (has_room()) return true;
    }
    if (!HasBackground()) return false;
    return makes_room(Scope::kYoung) ||
           (machinery().cycle.HasOldWork() && makes_room(Scope::kMixed)) ||
           makes_room(Scope::kWhole);
  }

  // While it runs cycles the other mutators go on, and may take what those
  // free. The last word is had with the world stopped.
  bool MakeRoom(Bytes size) {
    int64_t start = MonotonicNanoseconds();
    if (MakeRoomByCycles(size)) return true;
    bool has_room = false;
    heap::WithWorldStopped(client_, "CollectForAllocation", [&] {
      has_room = last_resorts_.MakeRoom(
          size, [] { return false; },
          [&](const char* cause, Thoroughness thoroughness) {
            CollectFull(cause, thoroughness, start);
            start = MonotonicNanoseconds();
          });
    });
    return has_room;
  }

  // The rest is for mutators, and for the collector's own thread.

  heap::Offset AllocateInStall(heap::MutatorState& mutator, Bytes size) {
    const int64_t start = MonotonicNanoseconds();
    heap::Offset object;
    for (bool has_room = true; has_room;) {
      const uint64_t ended = ended_;
      client_.WhileSafe([&] {
        const Baton::Hold hold(common_.baton, Baton::Claim::kStall);
        // Another thread may have run out at the same time, and collected.
        if (ended_ != ended) return;
        has_room = MakeRoom(size);
      });
      if (has_room) {
        object = common_.regions.TryAllocate(mutator, size, Reserve::kUse);
      }
      if (!object.is_null()) break;
    }
    common_.log.Stall(size, MonotonicNanoseconds() - start);
    return object;
  }

  void Pace(Bytes size) {
    if (!HasBackground()) return;
    WakeBackground();
    client_.WhileSafe(
        [&] { common_.pacer.Delay(common_.regions.allocated(), size); });
  }

  // One step for so many allocations. Now and then the last resorts take over,
  // each time in another phase.
  void Stress() {
    constexpr uint64_t kStepsPerFull = 101;
    const uint64_t count = ++stressed_allocations_;
    if (count % options_.stress_interval != 0) return;
    client_.WhileSafe([&] {
      if (count / options_.stress_interval % kStepsPerFull != 0) {
        const Baton::Hold hold(common_.baton, Baton::Claim::kRequest);
        return Step();
      }
      const Baton::Hold hold(common_.baton, Baton::Claim::kStall);
      FinishCycle();
      heap::WithWorldStopped(client_, "CollectForStress", [&] {
        CollectFull("Stress", Thoroughness::kQuick, MonotonicNanoseconds());
      });
    });
  }

  bool HasBackground() const { return options_.concurrent_workers != 0; }

  void WakeBackground() {
    if (!HasBackground() || is_woken_ || is_woken_.exchange(true)) return;
    const MutexLock lock(prompt_mutex_);
    placement_.NoteWaker();
    caretaker_.Prompt();
  }

  // Takes one step if any is due, and returns when to look again.
  Deadline TendBackground() {
    placement_.LeaveWaker();
    const Baton::Hold hold(common_.baton, Baton::Claim::kBackground);
    if (IsIdle()) {
      is_woken_ = false;
      if (!common_.WantsCycle() &&
          !(machinery_ && machinery_->cycle.HasOldWork())) {
        if (common_.prefaulter.IsDue()) {
          common_.prefaulter.Advance();
          return Deadline::After(0);
        }
        const int64_t wait = idle_watch_.Observe(ReadActivity());
        if (wait == INT64_MAX) return Deadline::Never();
        if (wait > 0) return Deadline::After(wait);
        common_.requested_cause = "Idle";
        is_shrinking_ = true;
      }
    }
    Step();
    return Deadline::After(0);
  }

  IdleWatch::Reading ReadActivity() {
    const Bytes written = heap_.CountWritten();
    return {.time = MonotonicNanoseconds(),
            .collections = ended_,
            .allocated = common_.regions.allocated(),
            .surplus = written - std::min(written, options_.initial_heap_size)};
  }

  concurrent::Common<Client> common_;
  heap::Heap& heap_ = common_.heap;
  Client& client_ = common_.client;
  const Options& options_ = common_.options;
  LastResorts last_resorts_{heap_, options_};
  std::unique_ptr<Machinery> machinery_;
  // They count cycles and full collections.
  std::atomic<uint64_t> begun_ = 0;
  std::atomic<uint64_t> ended_ = 0;
  // The same for those that mark both generations as one.
  std::atomic<uint64_t> wholes_begun_ = 0;
  std::atomic<uint64_t> wholes_ended_ = 0;
  std::atomic<uint64_t> stressed_allocations_ = 0;

  IdleWatch idle_watch_{options_.idle_milliseconds *
                        kNanosecondsPerMillisecond};
  bool is_shrinking_ = false;
  // Spares the mutators a prompt for each buffer while a cycle is due.
  std::atomic<bool> is_woken_ = false;
  Mutex prompt_mutex_;
  concurrent::Placement placement_;
  Caretaker caretaker_{
      [](void* self) {
        return static_cast<ConcurrentCollector*>(self)->TendBackground();
      },
      this};
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_CONCURRENT_CONCURRENT_COLLECTOR_H_
