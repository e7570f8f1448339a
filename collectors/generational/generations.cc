#include "collectors/generational/generations.h"

#include <algorithm>
#include <cstring>

#include "base/mutex.h"
#include "base/os_thread.h"

namespace tenon::collectors {

namespace {

using Inline = heap::MutatorAllocator::Inline;

}  // namespace

Generations::Generations(heap::Heap& heap, const Options& options)
    : heap_(heap),
      options_(options),
      log_(options, heap),
      last_resorts_(heap, options),
      policy_(options, heap.capacity()),
      allocator_(heap, options.stress_interval != 0 ? Inline::kNever
                                                    : Inline::kAllowed),
      survivor_space_(heap, heap::RegionKind::kSurvivor),
      old_space_(heap, heap::RegionKind::kOld),
      last_pause_end_(MonotonicNanoseconds()) {
  log_.DescribeHeap();
  OpenEden();
}

IdleWatch::Reading Generations::ReadActivity() {
  const Bytes allocated =
      heap_.region_size() * allocator_.eden().claimed_regions();
  const Bytes most = std::min(written_.load() + allocated, heap_.capacity());
  return {.time = MonotonicNanoseconds(),
          .collections = collections(),
          .allocated = allocated,
          .surplus = most - std::min(most, options_.initial_heap_size)};
}

double Generations::NanosecondsLeft() {
  const double used = allocator_.eden().claimed_regions() + 0.5;
  return static_cast<double>(MonotonicNanoseconds() - last_pause_end_) *
         (allocator_.eden().budget() - used) / used;
}

evacuation::WorkerPool& Generations::pool() {
  if (pool_) return *pool_;
  pool_.emplace(options_.ParallelWorkers());
  if (options_.logs_serial_work) pool_->StartTiming();
  return *pool_;
}

int Generations::WorkersFor(Bytes size) {
  if (options_.workers != 0) return pool().size();
  constexpr Bytes kLeastShare = MiB(4);
  return std::min(pool().size(), static_cast<int>(size / kLeastShare) + 1);
}

int Generations::ConcurrentWorkers() { return options_.ConcurrentWorkers(); }

OldRegions::Limits Generations::MixedLimits() const {
  // A stress test moves all that it can, in many steps.
  if (options_.marking_threshold_percentage == 0) {
    return {heap_.region_size() * 2, heap_.capacity(), Bytes(0)};
  }
  return {.live_in_region = heap_.region_size() / 4 * 3,
          .most_per_group = std::min(policy_.AffordableCopy(),
                                     (heap_.capacity() - heap_.used()) / 4),
          .least_per_group = MiB(8)};
}

void Generations::EndOld(std::optional<Bytes> kept_by_marking) {
  const Census census = Census::Of(heap_);
  policy_.AfterOld(census, kept_by_marking);
  // With slack, so that a heap of steady size is not given back and faulted in
  // again in each cycle.
  if (!options_.pretouch) {
    heap_.ReturnMemory(
        std::max(policy_.Footprint(census), policy_.old_limit()) * 2);
  }
}

void Generations::Shrink() {
  policy_.RestartYoung();
  OpenEden();
  heap_.ReturnMemory(options_.initial_heap_size);
  written_ = heap_.CountWritten();
}

evacuation::LeafTable* Generations::leaves() {
  if (options_.deduplicate && !leaves_) {
    leaves_ = std::make_unique<evacuation::LeafTable>(heap_);
  }
  return leaves_.get();
}

void Generations::UpdateLeaves(
    FunctionRef<heap::Offset(heap::Offset)> place_of) {
  if (leaves_) leaves_->Update(pool(), WorkersFor(heap_.used()), place_of);
}

LogEntry Generations::BeginPause(const char* kind, const char* cause,
                                 int64_t start) {
  before_ = Census::Of(heap_);
  return LogEntry::BeginPause(log_, kind, cause, start);
}

void Generations::AtMarkingStart() {
  policy_.AtMarkingStart();
  cycle_ = {.id = log_.TakeId(), .start = 0};
}

void Generations::EndConcurrentWork() {
  if (!cycle_) return;
  const int64_t elapsed = MonotonicNanoseconds() - cycle_->start;
  log_.Tell({Work::Style::kCycle, cycle_->id, "Concurrent Mark Cycle",
             "Concurrent Start", elapsed});
  log_.Line(cycle_->id, "Concurrent Mark Cycle %.3fms", Milliseconds(elapsed));
  cycle_.reset();
}

evacuation::Plan Generations::BeginYoung() {
  survivor_space_.Reset(heap_.RegionsFor(policy_.SurvivorLimit()));
  return {.workers = WorkersFor(heap_.used()),
          .tenuring_age = policy_.tenuring_age(),
          .survivor_space = &survivor_space_,
          .old_space = &old_space_,
          .leaves = leaves(),
          .failure_interval =
              static_cast<uint32_t>(options_.evacuation_failure_interval)};
}

void Generations::EndYoung(const LogEntry& log, Bytes collected,
                           const evacuation::Outcome& outcome, Bytes reserve,
                           int64_t lent, bool is_early) {
  const int64_t pause = log.elapsed_nanoseconds();
  policy_.AfterYoung(
      {.collected = collected,
       .outcome = outcome,
       .pause_nanoseconds = pause - lent,
       .mutator_nanoseconds = MonotonicNanoseconds() - last_pause_end_ - pause,
       .is_early = is_early},
      Census::Of(heap_));
  log.Ages(outcome.copied, policy_.tenuring_age());
  OpenEden(reserve);
  EndPause(log, outcome.failed != Bytes(0));
  if (cycle_ && cycle_->start == 0) {
    cycle_->start = last_pause_end_;
    log_.Line(cycle_->id, "Concurrent Mark Cycle");
  }
}

void Generations::EndFull(const LogEntry& log,
                          std::optional<heap::RegionIndex> open_region) {
  CloseOldRegions();
  if (open_region) old_space_.Resume(*open_region);
  EndOld();
  OpenEden();

  const int64_t pause = log.elapsed_nanoseconds();
  const int64_t ran = MonotonicNanoseconds() - last_pause_end_ - pause;
  last_resorts_.NoteFull(/*has_starved_program=*/ran < pause / 10);
  EndPause(log, false);
}

void Generations::EndCardSwap(int64_t start) {
  log_.BarePause(log_.TakeId(), "Swap Cards", MonotonicNanoseconds() - start);
}

void Generations::OpenEden(Bytes reserve) {
  Census census = Census::Of(heap_);
  census.free -= std::min(census.free, reserve);
  allocator_.eden().Reset(std::max(
      1U,
      static_cast<uint32_t>(policy_.EdenSize(census) / heap_.region_size())));
  committed_ = policy_.Footprint(census);
}

void Generations::EndPause(const LogEntry& log, bool evacuation_failed) {
  written_ = heap_.CountWritten();
  if (options_.detail_log.enabled()) {
    const Census after = Census::Of(heap_);
    log.Regions("Eden", before_.eden, after.eden,
                heap_.region_size() * allocator_.eden().budget());
    log.Regions("Survivor", before_.survivors, after.survivors,
                policy_.SurvivorLimit());
    log.Regions("Old", before_.old - std::min(before_.old, before_.humongous),
                after.old - std::min(after.old, after.humongous));
    log.Regions("Humongous", before_.humongous, after.humongous);
    if (leaves_) log.Duplicates(leaves_->Sum());
  }
  log.End(usage().committed, evacuation_failed);
  last_pause_end_ = MonotonicNanoseconds();
}

void Generations::PoisonFreed() {
  // As a header this is forwarded, and as a reference it is far away.
  constexpr int kPoison = 0xf5;
  for (heap::RegionIndex i = heap_.first_region(); i < heap_.used_limit();
       ++i) {
    heap::Region& region = heap_.region(i);
    if (!region.is_free() || !region.written) continue;
    const heap::Extent stale = heap_.UsedPartOf(i);
    std::memset(heap_.At(stale.begin).address().As(), kPoison,
                stale.size().count());
    region.top = stale.begin;
  }
}

}  // namespace tenon::collectors
