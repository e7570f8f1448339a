// The parallel walk over the object graph that evacuation and marking share.

#ifndef TENON_EVACUATION_TRACER_H_
#define TENON_EVACUATION_TRACER_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/arena.h"
#include "base/function_ref.h"
#include "evacuation/array_splitter.h"
#include "evacuation/object_batches.h"
#include "evacuation/techniques.h"
#include "evacuation/work_queues.h"
#include "evacuation/worker_pool.h"
#include "heap/client.h"
#include "heap/heap.h"

namespace tenon::evacuation {

enum class SoftReferences : uint8_t { kKeep, kClear };

// One worker's part in a trace. A task is a slot whose target is yet to be
// visited, or a ticket for a split array. `Worker` derives from this and adds:
//
//   bool Concerns(Offset target)   whether the trace cares about it; not null
//   bool MayDie(Offset target)     whether it is lost unless the trace finds it
//   void Prefetch(Offset target)
//   void Visit(Slot* slot)         calls Scan if it is the first to get there
//
// It may also hide BeforeRecord and AfterVisits.
template <typename Worker, heap::Client Client, Techniques kUses = Techniques{}>
class Tracer {
 public:
  using Slot = Client::Slot;
  using Shape = Client::Shape;

  WorkQueue& queue() { return queue_; }
  // The reference objects whose referents this worker did not follow.
  ObjectBatches& discovered() { return discovered_; }

  void BeginTrace(int workers, SoftReferences soft) {
    workers_ = workers;
    soft_ = soft;
    splits_ = std::make_unique<Arena>();
  }
  void EndTrace() {
    splits_.reset();
    queue_.Trim();
  }

  [[gnu::always_inline]] void Push(Slot* slot) {
    queue_.PushIf(self().Concerns(slot->Load(base_)), TaskOf(slot));
  }

  void PushElements(std::span<Slot> slots) {
    if (ShouldSplit(slots)) return Split(slots);
    // Many slots are null or old, so here a branch is cheaper than a store.
    for (size_t i = slots.size(); i > 0; --i) {
      if (self().Concerns(slots[i - 1].Load(base_))) {
        queue_.Push(TaskOf(&slots[i - 1]));
      }
    }
  }

  // Works until the private stack is empty.
  //
  // Nearly all of a trace's time would be cache misses on headers, one after
  // the other. So a slot waits its turn in a short pipeline while its target is
  // fetched, and the misses overlap. So does the work on one object with that
  // on the next, which pays even when both are in the cache.
  [[gnu::noinline]] void Drain() {
    std::array<Slot*, kDepth> pipeline;
    for (size_t entered = 0, left = 0;;) {
      if (queue_.empty()) {
        if (entered == left) return self().AfterVisits();
      } else if (const Task task = queue_.Pop(); !Splitter::IsTicket(task))
          [[likely]] {
        if (kUses.prefetching) self().Prefetch(SlotOf(task)->Load(base_));
        pipeline[entered++ % kDepth] = SlotOf(task);
        if (entered - left < kDepth) continue;
      } else if (entered == left) {
        Perform(task);
        continue;
      } else {
        // An array takes long, and nobody can steal from the pipeline.
        queue_.Push(task);
      }
      self().Visit(pipeline[left++ % kDepth]);
      if (left % kSharingInterval != 0 || !has_thieves()) continue;
      queue_.ShareSurplus();
      // Long lists leave the stack bare, and advance side by side in here.
      if (!queue_.has_shelved() && entered != left) {
        queue_.Offer(TaskOf(pipeline[left++ % kDepth]), 1);
      }
    }
  }

  // Does one task that has been popped, without the pipeline.
  [[gnu::noinline]] void Perform(Task task) {
    const std::span<Slot> chunk = Splitter::IsTicket(task)
                                      ? Splitter::Redeem(task, queue_)
                                      : std::span(SlotOf(task), 1);
    if (has_thieves()) queue_.ShareSurplus();
    VisitChunk(chunk);
    self().AfterVisits();
  }

 private:
  friend Worker;
  using Splitter = SplitArray<Slot>;

  static constexpr size_t kDepth = kUses.prefetching ? 16 : 1;
  static constexpr size_t kSharingInterval = 64;

  Tracer(const heap::Heap& heap, Client& client)
      : base_(heap.base()), client_(client) {}

  static bool ShouldSplit(std::span<Slot> slots) {
    return kUses.splitting && Splitter::IsWorthSplitting(slots);
  }
  void Split(std::span<Slot> slots, const Slot* source = nullptr) {
    Splitter::Split(slots, kUses.stealing ? workers_ : 1, *splits_, queue_,
                    source);
  }

  // For what only a few records need. Leaves and arrays never get this far.
  void BeforeRecord(heap::Object) {}
  // The next visit may be a long time off.
  void AfterVisits() {}

  [[gnu::always_inline]] void Scan(Shape shape, heap::Object object) {
    const heap::ObjectKind kind = shape.kind();
    if (kind == heap::ObjectKind::kRecord) {
      self().BeforeRecord(object);
      shape.ForEachSlot(object, [this](Slot* slot) { Push(slot); });
    } else if (kind != heap::ObjectKind::kLeaf) {
      ScanArrayOrReference(shape, object);
    }
  }

  heap::Object At(heap::Offset offset) const {
    return heap::Object(base_ + Bytes(offset.value()));
  }
  Bytes SizeAt(heap::Offset offset) const {
    return client_.ShapeOf(At(offset).header().class_index())
        .SizeOf(At(offset));
  }
  bool is_alone() const { return workers_ == 1; }
  bool has_thieves() const { return kUses.stealing && !is_alone(); }

  static Task TaskOf(Slot* slot) {
    return static_cast<Task>(Address(slot).value());
  }
  static Slot* SlotOf(Task task) {
    return Address(static_cast<uintptr_t>(task)).As<Slot>();
  }
  Worker& self() { return static_cast<Worker&>(*this); }

  [[gnu::noinline]] void ScanArrayOrReference(Shape shape,
                                              heap::Object object) {
    if (shape.kind() == heap::ObjectKind::kArray) {
      return PushElements(shape.Elements(object));
    }

    shape.ForEachSlot(object, [this](Slot* slot) { Push(slot); });
    Slot* const referent = shape.Referent(object);
    if (!self().MayDie(referent->Load(base_))) return Push(referent);
    const heap::ReferenceKind kind = shape.ReferenceKindOf(object);
    if (kind == heap::ReferenceKind::kStrong ||
        (kind == heap::ReferenceKind::kSoft &&
         soft_ == SoftReferences::kKeep)) {
      Push(referent);
    } else {
      discovered_.Add(object);
    }
  }

  // Elements need no queue. One quick pass picks those that matter, which on a
  // dirty card are few, and that list is its own pipeline.
  [[gnu::always_inline]] void VisitChunk(std::span<Slot> chunk) {
    static_assert(Splitter::kLongestChunk <= UINT16_MAX);
    std::array<uint16_t, Splitter::kLongestChunk> picked;
    size_t count = 0;
    for (size_t i = 0; i < chunk.size(); ++i) {
      picked[count] = static_cast<uint16_t>(i);
      count += self().Concerns(chunk[i].Load(base_)) ? 1 : 0;
    }
    const auto prefetch = [&](size_t i) {
      if (kUses.prefetching && i < count) {
        self().Prefetch(chunk[picked[i]].Load(base_));
      }
    };
    for (size_t i = 0; i < kDepth; ++i) prefetch(i);
    for (size_t i = 0; i < count; ++i) {
      prefetch(i + kDepth);
      self().Visit(&chunk[picked[i]]);
    }
  }

  const Address base_;
  Client& client_;
  int workers_ = 1;
  SoftReferences soft_ = SoftReferences::kKeep;
  std::unique_ptr<Arena> splits_;
  ObjectBatches discovered_;
  WorkQueue queue_;
};

// The workers of one kind of trace, kept from one pause to the next.
template <typename Worker>
class Crew {
 public:
  using Slot = Worker::Slot;

  explicit Crew(WorkerPool& pool) : pool_(pool) {}

  // Any worker that is missing is made from `arguments`.
  template <typename... Arguments>
  void Begin(int size, SoftReferences soft, Arguments&... arguments) {
    while (std::ssize(workers_) < size) {
      workers_.push_back(std::make_unique<Worker>(arguments...));
      queues_.push_back(&workers_.back()->queue());
    }
    size_ = size;
    for (const auto& worker : workers()) worker->BeginTrace(size, soft);
  }
  void End() {
    for (const auto& worker : workers()) worker->EndTrace();
  }

  std::span<const std::unique_ptr<Worker>> workers() const {
    return std::span(workers_).first(size_);
  }
  Worker& leader() const { return *workers_.front(); }

  // Each worker that turns up calls `seed`; then all trace to the end.
  void Trace(FunctionRef<void(Worker&)> seed) {
    Team team(std::span(queues_).first(size_));
    pool_.Run(size_, [&](int index) {
      if (index != 0 && !team.Join()) return;
      Worker& worker = *workers_[index];
      seed(worker);
      do {
        worker.Drain();
      } while (team.FindWork(index));
    });
  }

  // Treats `slots` as strong after all.
  void Revive(std::span<Slot* const> slots) {
    for (Slot* slot : slots) leader().Push(slot);
    Trace([](Worker&) {});
  }

  // Calls `body(worker, i)` for each i below `count`, which traces nothing. A
  // few calls are over before a helper would wake.
  void Share(size_t count, FunctionRef<void(int, size_t)> body) {
    constexpr size_t kFew = 2;
    Claimer indices;
    indices.Reset(count);
    pool_.Run(count > kFew ? size_ : 1, [&](int worker) {
      indices.ForEachClaimed(
          [&](size_t i) { pool_.Indivisible([&] { body(worker, i); }); });
    });
  }

 private:
  WorkerPool& pool_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<WorkQueue*> queues_;
  int size_ = 0;
};

}  // namespace tenon::evacuation

#endif  // TENON_EVACUATION_TRACER_H_
