#ifndef TENON_COLLECTORS_CONCURRENT_CYCLE_H_
#define TENON_COLLECTORS_CONCURRENT_CYCLE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "barriers/load_reference_rules.h"
#include "base/function_ref.h"
#include "collectors/common/collector_log.h"
#include "collectors/common/reference_processor.h"
#include "collectors/common/snapshot_marking.h"
#include "collectors/concurrent/baton.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/collection_set.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/invariants.h"
#include "collectors/concurrent/pacer.h"
#include "collectors/concurrent/prefaulter.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "collectors/concurrent/updater.h"
#include "evacuation/worker_pool.h"
#include "heap/dependents.h"
#include "heap/errands.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Where a cycle stands between two steps.
enum class Phase : uint8_t {
  kIdle,
  kMarking,     // The threads' roots are marked, and nothing is traced yet.
  kTraced,      // All is traced, but for what the barriers have kept since.
  kClearing,    // Marking is over, and weak slots still refer to the dead.
  kCleared,     // They are cleared, and regions with nothing alive are free.
  kEvacuating,  // Objects may move, and only the roots' have.
  kUpdating,    // All have moved, and slots still refer to from-space.
  kUpdated,     // None does, and the collection set is not yet free.
};

// What a cycle shares with the mutators' side of the collector.
template <Client C>
struct Common {
  heap::Heap& heap;
  C& client;
  const Options& options;
  Regions regions{heap, options};
  Relocation<C> relocation{heap, client, regions, options};
  Heuristics heuristics{heap, options, MonotonicNanoseconds()};
  Pacer pacer{};
  Prefaulter prefaulter{heap};
  Baton baton{};
  CollectorLog log{options, heap};
};

// One cycle after another, as steps that the holder of the baton takes. Each is
// the same whether the mutators run or the world is stopped.
//
// A barrier is turned *on* in a pause, because no thread may act under the new
// rules while another acts under the old. The pause only changes a few words;
// each thread learns of it, and has its roots dealt with, in an errand. A
// barrier is turned *off* when it makes no difference any more, so threads can
// learn of that one by one. The handshake then shows that none is still in a
// slow path, holding what it read before.
template <Client C>
class Cycle {
  using Offset = heap::Offset;
  using RegionIndex = heap::RegionIndex;
  using Slot = C::Slot;

 public:
  Cycle(Common<C>& common, evacuation::WorkerPool& pool)
      : common_(common),
        pool_(pool),
        marking_(heap_, client_, supervisor_, pool),
        set_(heap_, client_, relocation_) {}

  Phase phase() const { return phase_; }

  // The snapshot is the heap in the pause. A thread's roots are marked before
  // it can change them, and from then on it keeps whatever it overwrites.
  void Begin(const char* cause) {
    log_ = std::make_unique<LogEntry>(LogEntry::BeginCycle(common_.log, cause));
    heuristics_.BeginCycle(MonotonicNanoseconds(), regions_.allocated());
    if (common_.options.deduplicate) marking_.Deduplicate();
    Pause(
        "Init Mark", "InitMark", [&] { regions_.CoverAll(); },
        [&] {
          regions_.BeginEra(Regions::Era::kParsed);
          relocation_.set_flags(barriers::load_reference::kMarking);
        },
        [&](heap::MutatorState& mutator) {
          regions_.Retire(mutator);
          client_.VisitRootsOf(mutator, RootUse::kMark,
                               [&](Slot* root) { relocation_.Keep(root); });
        });
    Pace(regions_.available() / 2, heuristics_.expected_live());
    are_shared_roots_done_ = false;
    rounds_ = 0;
    phase_ = Phase::kMarking;
  }

  // Goes on to the next phase, unless the baton has to be yielded first.
  void Step(int workers) {
    workers_ = workers;
    switch (phase_) {
      case Phase::kIdle:
        return;
      case Phase::kMarking:
        return Mark();
      case Phase::kTraced:
        return EndMarking();
      case Phase::kClearing:
        return Clear();
      case Phase::kCleared:
        return BeginEvacuation();
      case Phase::kEvacuating:
        return Evacuate();
      case Phase::kUpdating:
        return Update();
      case Phase::kUpdated:
        return End();
    }
  }

  // Takes all the steps that are left, with the world stopped.
  void Degenerate(int workers) {
    log_->Degenerate([&] {
      while (phase_ != Phase::kIdle) Step(workers);
    });
  }

 private:
  // Steers the workers, in marking and in the later phases alike.
  struct Supervisor {
    static constexpr bool kResumes = true;
    bool ShouldGoOn() const { return !common.baton.ShouldYield(); }
    void Report(Bytes work) const {
      common.pacer.Report(work);
      if (common.prefaulter.IsDue()) common.prefaulter.AdvanceSparingly();
    }

    Common<C>& common;
  };

  void Mark() {
    if (!std::exchange(are_shared_roots_done_, true)) {
      VisitSharedRoots(RootUse::kMark,
                       [&](Slot* root) { relocation_.Keep(root); });
    }
    if (marking_.Trace(workers_)) phase_ = Phase::kTraced;
  }

  // No thread is inside a barrier during a pause. So if nothing has been kept
  // by then, all that a thread can reach strongly is marked, and weak loads can
  // begin to deny it the rest. Otherwise the pause does nothing, and the step
  // is taken again; that can happen only as often as there are weak referents.
  void EndMarking() {
    do {
      if (!marking_.Trace(workers_)) return;
    } while (heap::VisitCachedRoots(
        client_, heap::Marking::kConcurrent, rounds_++,
        [&](const Slot* root) { return IsMarked(root); },
        [&](Slot* root) { relocation_.Keep(root); }));
    const bool may_revive = marking_.MayRevive();
    Pause(
        "Final Mark", "FinalMark", [] {},
        [&] {
          if (!marking_.IsComplete()) return;
          relocation_.set_reviving(may_revive);
          relocation_.set_flags(barriers::load_reference::kClearing);
          phase_ = Phase::kClearing;
        },
        [](heap::MutatorState&) {});
    // A thread that waits for the revival would hold up a pause for ever.
    if (relocation_.is_reviving()) Clear();
  }

  // After the handshake no thread holds a dead object or class, so those can be
  // freed, and weak loads are plain again, as a finalizer needs them to be.
  void Clear() {
    log_->EndPhase("Mark", heap_.used());
    ReferenceProcessor references(heap_, client_, marking_.crew());
    references.ProcessReferences();
    relocation_.set_reviving(false);
    references.UpdateWeakRoots();
    heap::DropDependents(client_,
                         [&](const Slot* root) { return IsMarked(root); });
    TurnBarriersOff();
    references.Enqueue();
    heap::ReleaseDependents(client_);
    Verify("after marking",
           [](Invariants<C>& invariants) { invariants.CheckMarkedGraph(); });
    FreeDeadRegions();
    marking_.End();
    log_->EndPhase("Process references and free dead regions", live_);
    phase_ = Phase::kCleared;
  }

  void FreeDeadRegions() {
    live_ = Bytes(0);
    for (const RegionIndex head : regions_.Covered()) {
      const Bytes live = marking_.LiveIn(head);
      const heap::Region& region = heap_.region(head);
      live_ += live;
      if (live == Bytes(0)) {
        regions_.Release(head);
      } else if (!region.is_humongous() && !region.is_pinned()) {
        candidates_.push_back({head, live});
      }
    }
  }

  // Before a thread runs again, its roots and the constants are in to-space,
  // and it heals whatever it loads. So from the pause on, nothing writes to
  // from-space, or stores a reference to it.
  void BeginEvacuation() {
    const bool takes_all = common_.options.stress_continuously ||
                           common_.options.stress_interval != 0;
    if (!takes_all) heuristics_.Choose(candidates_);
    Pause(
        "Init Evacuation", "InitEvacuation",
        [&] { set_.Admit(std::exchange(candidates_, {}), !takes_all); },
        [&] {
          regions_.BeginEra(Regions::Era::kSettled);
          relocation_.set_flags(barriers::load_reference::kMoving);
          set_.HealConstants();
        },
        [&](heap::MutatorState& mutator) {
          regions_.Retire(mutator);
          client_.VisitRootsOf(mutator, RootUse::kUpdate,
                               [&](Slot* root) { relocation_.Heal(root); });
        });
    copied_ = set_.live();
    // Under stress the set may not fit, which is part of the test.
    uncopied_ = takes_all ? 0 : copied_.count();
    regions_.set_reserve(Bytes(uncopied_));
    Pace(regions_.available() / 2, copied_);
    next_item_ = 0;
    phase_ = Phase::kEvacuating;
  }

  // An object that stays in place keeps its mark, and its region stays too.
  void Evacuate() {
    const bool is_done = Share(set_.members().size(), [&](auto for_each) {
      typename Relocation<C>::Buffer buffer(relocation_);
      for_each([&](size_t i) {
        const auto [region, live] = set_.members()[i];
        heap_.marks().Drain(heap_.UsedPartOf(region), [&](Offset object) {
          __builtin_prefetch((heap_.At(object).address() + KiB(1)).As());
          if (relocation_.Move(object, buffer) == object) {
            heap_.marks().TryMark(object);
          }
        });
        if (uncopied_ != 0) {
          regions_.set_reserve(Bytes(uncopied_ -= live.count()));
        }
        supervisor_.Report(live);
      });
    });
    if (!is_done) return;
    relocation_.CloseBuffers();
    log_->EndPhase("Evacuate", copied_);
    Verify("after evacuation", [](Invariants<C>& invariants) {
      invariants.CheckStrongInvariant();
    });
    PlanUpdate();
    phase_ = Phase::kUpdating;
  }

  void PlanUpdate() {
    to_update_.clear();
    for (const auto& heads : {regions_.Covered(), regions_.Parsed()}) {
      for (const RegionIndex head : heads) {
        for (uint32_t i = 0; i < heap_.region(head).run_length; ++i) {
          to_update_.push_back(head + i);
        }
      }
    }
    regions_.set_reserve(Bytes(0));
    Pace(regions_.available(), heap_.region_size() * to_update_.size());
    are_shared_roots_done_ = false;
    next_item_ = 0;
  }

  void Update() {
    const auto heal = [&](Slot* root) {
      relocation_.Heal(root);
      return true;
    };
    if (!std::exchange(are_shared_roots_done_, true) &&
        !set_.members().empty()) {
      VisitSharedRoots(RootUse::kUpdate, [&](Slot* root) { heal(root); });
      client_.VisitWeakRoots(heal);
    }
    const bool is_done = Share(to_update_.size(), [&](auto for_each) {
      Updater<C> updater(heap_, client_, relocation_);
      for_each([&](size_t i) {
        updater.UpdateRegion(to_update_[i], !set_.members().empty());
        supervisor_.Report(heap_.region_size());
      });
    });
    if (!is_done) return;
    log_->EndPhase("Update references",
                   heap_.region_size() * to_update_.size());
    phase_ = Phase::kUpdated;
  }

  // After the handshake no thread is reading a forwarding header.
  void End() {
    Verify("after updating", [](Invariants<C>& invariants) {
      invariants.CheckStrongInvariant();
      invariants.CheckGraph();
    });
    TurnBarriersOff();
    for (const auto& member : set_.Dissolve()) {
      if (!SettleThoseThatStayed(member.region)) {
        regions_.Release(member.region);
      }
    }
    regions_.Forget();
    heuristics_.EndCycle(MonotonicNanoseconds(), regions_.allocated(), live_,
                         copied_);
    regions_.set_reserve(heuristics_.reserve());
    heap::AfterCollection(client_, {.free = heap_.capacity() - heap_.used(),
                                    .was_whole_heap = true});
    const Pacer::Delays delays = common_.pacer.End();
    log_->Pacing(delays.steps, delays.nanoseconds);
    log_->End(heuristics_.committed());
    phase_ = Phase::kIdle;
  }

  // Returns whether there were any. Mutators may be changing their headers.
  bool SettleThoseThatStayed(RegionIndex region) {
    bool found = false;
    heap_.marks().Drain(heap_.UsedPartOf(region), [&](Offset offset) {
      const heap::Object object = heap_.At(offset);
      heap::Header header = object.header();
      while (!object.TryReplaceHeader(header, header.WithoutSelfForwarding())) {
      }
      found = true;
    });
    return found;
  }

  bool IsMarked(const Slot* root) const {
    return !heap_.snapshot().IsUnreached(root->Load(heap_.base()));
  }

  void Pause(const char* name, const char* reason, FunctionRef<void()> prepare,
             FunctionRef<void()> pause, Errand errand) {
    log_->Pause(name, [&] {
      return heap::Pause(client_, reason, prepare, pause,
                         [&](heap::MutatorState& mutator) {
                           relocation_.Inform(mutator);
                           errand(mutator);
                         });
    });
  }

  void TurnBarriersOff() {
    relocation_.set_flags(0);
    client_.Handshake(
        [&](heap::MutatorState& mutator) { relocation_.Inform(mutator); });
  }

  void VisitSharedRoots(RootUse use, FunctionRef<void(Slot*)> visit) {
    client_.VisitSharedRoots(use, visit);
    heap_.immortals().VisitWrittenSlots(heap_.base(), heap_.cards(), client_,
                                        visit);
  }

  // Each worker calls `work` with a function that calls its argument for the
  // items that the worker gets. Returns whether all `count` have been done.
  template <typename Work>
  bool Share(size_t count, const Work& work) {
    pool_.Run(workers_, [&](int) {
      work([&](const auto& body) {
        for (size_t i;
             supervisor_.ShouldGoOn() && (i = next_item_++) < count;) {
          body(i);
        }
      });
    });
    return next_item_ >= count;
  }

  void Pace(Bytes allowance, Bytes work) {
    common_.pacer.BeginPhase(regions_.allocated(), allowance, work);
  }

  void Verify(const char* when, FunctionRef<void(Invariants<C>&)> check) {
    if (!common_.options.verify) return;
    heap::WithWorldStopped(client_, "VerifyHeap", [&] {
      Invariants<C> invariants(heap_, client_, relocation_, when);
      check(invariants);
    });
  }

  Common<C>& common_;
  heap::Heap& heap_ = common_.heap;
  C& client_ = common_.client;
  Regions& regions_ = common_.regions;
  Relocation<C>& relocation_ = common_.relocation;
  Heuristics& heuristics_ = common_.heuristics;
  evacuation::WorkerPool& pool_;
  const Supervisor supervisor_{common_};
  SnapshotMarking<C, Supervisor> marking_;
  CollectionSet<C> set_;

  // Of the cycle under way, or else of the last.
  std::unique_ptr<LogEntry> log_;
  Phase phase_ = Phase::kIdle;
  int workers_ = 1;
  int rounds_ = 0;
  bool are_shared_roots_done_ = false;
  std::atomic<size_t> next_item_ = 0;
  std::atomic<size_t> uncopied_ = 0;  // The mutators leave room for it.
  std::vector<Heuristics::Candidate> candidates_;
  std::vector<RegionIndex> to_update_;
  Bytes live_;
  Bytes copied_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_CYCLE_H_
