#include "collectors/generational/generations.h"

#include <algorithm>
#include <cinttypes>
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
      policy_(options, heap.capacity()),
      allocator_(heap, options.stress_interval != 0 ? Inline::kNever
                                                    : Inline::kAllowed),
      survivor_space_(heap, heap::RegionKind::kSurvivor),
      old_space_(heap, heap::RegionKind::kOld),
      last_pause_end_(MonotonicNanoseconds()) {
  PauseLog::DescribeHeap(options, heap);
  OpenEden();
}

Usage Generations::usage() const {
  const Bytes used = heap_.used();
  return {.used = used,
          .committed = std::max(used, committed_.load()),
          .max = heap_.capacity(),
          .collections = collections(),
          .pause_nanoseconds = pause_nanoseconds_};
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
  return pool_.emplace(options_.ParallelWorkers());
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

PauseLog Generations::BeginPause(const char* kind, const char* cause,
                                 int64_t start) {
  before_ = Census::Of(heap_);
  return {options_, heap_, next_id_++, kind, cause, start};
}

void Generations::AtMarkingStart() {
  policy_.AtMarkingStart();
  cycle_ = {.id = next_id_++, .start = 0};
}

void Generations::EndConcurrentWork() {
  if (!cycle_) return;
  options_.log.Info(
      "gc", "GC(%" PRIu64 ") Concurrent Mark Cycle %.3fms", cycle_->id,
      static_cast<double>(MonotonicNanoseconds() - cycle_->start) / 1e6);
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

void Generations::EndYoung(const PauseLog& log, Bytes collected,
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
    options_.log.Info("gc", "GC(%" PRIu64 ") Concurrent Mark Cycle",
                      cycle_->id);
  }
}

void Generations::EndFull(const PauseLog& log,
                          std::optional<heap::RegionIndex> open_region) {
  CloseOldRegions();
  if (open_region) old_space_.Resume(*open_region);
  EndOld();
  OpenEden();

  constexpr size_t kFutileShare = 50;
  const int64_t pause = log.elapsed_nanoseconds();
  const bool mostly_paused =
      MonotonicNanoseconds() - last_pause_end_ - pause < pause / 10;
  futile_collections_ = mostly_paused && heap_.capacity() - heap_.used() <
                                             heap_.capacity() / kFutileShare
                            ? futile_collections_ + 1
                            : 0;
  EndPause(log, false);
}

void Generations::EndCardSwap(int64_t start) {
  const int64_t pause = MonotonicNanoseconds() - start;
  pause_nanoseconds_ += pause;
  options_.log.Info("gc", "GC(%" PRIu64 ") Pause Swap Cards %.3fms", next_id_++,
                    static_cast<double>(pause) / 1e6);
}

bool Generations::GiveUpIfFutile() {
  constexpr int kPatience = 8;
  if (futile_collections_ < kPatience || !options_.gives_up_if_futile) {
    return false;
  }
  futile_collections_ = 0;
  return true;
}

void Generations::OpenEden(Bytes reserve) {
  Census census = Census::Of(heap_);
  census.free -= std::min(census.free, reserve);
  allocator_.eden().Reset(std::max(
      1U,
      static_cast<uint32_t>(policy_.EdenSize(census) / heap_.region_size())));
  committed_ = policy_.Footprint(census);
}

void Generations::EndPause(const PauseLog& log, bool evacuation_failed) {
  written_ = heap_.CountWritten();
  if (options_.detail_log.enabled()) {
    const Census after = Census::Of(heap_);
    log.Regions("Eden", before_.eden, after.eden,
                heap_.region_size() * allocator_.eden().budget());
    log.Regions("Survivor", before_.survivors, after.survivors,
                policy_.SurvivorLimit());
    log.Regions("Old", before_.old - before_.humongous,
                after.old - after.humongous);
    log.Regions("Humongous", before_.humongous, after.humongous);
    if (leaves_) log.Duplicates(leaves_->Sum());
  }
  pause_nanoseconds_ += log.elapsed_nanoseconds();
  log.End(usage().committed, evacuation_failed);
  last_pause_end_ = MonotonicNanoseconds();
  ++collections_;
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
