#ifndef TENON_COLLECTORS_CONCURRENT_CYCLE_H_
#define TENON_COLLECTORS_CONCURRENT_CYCLE_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "barriers/load_reference_rules.h"
#include "base/function_ref.h"
#include "collectors/common/collector_log.h"
#include "collectors/concurrent/card_scanner.h"
#include "collectors/concurrent/client.h"
#include "collectors/concurrent/collection_set.h"
#include "collectors/concurrent/common.h"
#include "collectors/concurrent/generation_policy.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/concurrent/invariants.h"
#include "collectors/concurrent/marking.h"
#include "collectors/concurrent/regions.h"
#include "collectors/concurrent/relocation.h"
#include "collectors/concurrent/remembered_slots.h"
#include "collectors/concurrent/updater.h"
#include "evacuation/worker_pool.h"
#include "heap/errands.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// Where a cycle stands between two steps. Only one that ends an old marking
// passes through kOldTraced and kOldClearing.
enum class Phase : uint8_t {
  kIdle,
  kOldTraced,
  kOldClearing,
  kMarking,     // The threads' roots are marked, and nothing is traced yet.
  kTraced,      // All is traced, but for what the barriers have kept since.
  kClearing,    // Marking is over, and weak slots still refer to the dead.
  kCleared,     // They are cleared, and regions with nothing alive are free.
  kEvacuating,  // Objects may move, and only the roots' have.
  kUpdating,    // All have moved, and slots still refer to from-space.
  kUpdated,     // None does, and the collection set is not yet free.
};

// One cycle after another, as steps that the holder of the baton takes.
//
// Every cycle collects the young generation. An old marking is traced in slices
// between the cycles, and ends at the beginning of one. It needs no more care
// than that, for while it is under way
//
//   - no old object moves or is freed, and it reads no young one;
//   - it covers only the regions that were old when it began, so whatever has
//     been promoted since counts as live;
//   - all that the young objects of that time referred to has been kept, by the
//     barriers or by the first cycle's Updater.
template <Client C>
class Cycle {
  using Offset = heap::Offset;
  using RegionIndex = heap::RegionIndex;
  using Slot = C::Slot;
  using Generations = Regions::Generations;
  using OldMarking = GenerationPolicy::OldMarking;

 public:
  Cycle(Common<C>& common, evacuation::WorkerPool& pool)
      : common_(common), pool_(pool) {}

  Phase phase() const { return phase_; }
  Scope scope() const { return scope_; }

  // The next five are for the time between cycles.

  bool is_marking_old() const { return old_.is_under_way(); }
  // Whether there is work that should not wait for the young generation.
  bool HasOldWork() const { return is_marking_old() || policy_.HasMixedWork(); }
  bool IsSliceDue() const { return is_marking_old() && !has_had_slice_; }

  // Traces the old generation until that is done, or it has done its share and
  // a cycle is wanted. The mutators are paced only if that makes the cycle
  // late.
  void TraceSlice(int workers) {
    const Bytes trigger = heuristics_.trigger();
    const Bytes available = regions_.available();
    const Bytes unpaced =
        std::min(trigger - std::min(trigger, heap_.used()), available);
    common_.pacer.BeginSlice(regions_.allocated() + unpaced,
                             (available - unpaced) / 2,
                             policy_.OldWorkDue(regions_.old_size()));
    is_old_traced_ |= old_.Trace(workers);
    policy_.NoteOldWork(common_.pacer.EndSlice());
    common_.is_slice_over = false;
    has_had_slice_ = true;
  }

  Scope NextScope() {
    const OldMarking marking = !is_marking_old() ? OldMarking::kNone
                               : is_old_traced_  ? OldMarking::kTraced
                                                 : OldMarking::kTracing;
    return policy_.NextScope(marking, regions_.old_size());
  }

  // Around a full collection.
  void Abandon() {
    old_.Abandon();
    relocation_.to_space().LeaveOldRegion();
  }
  void Restart() { policy_.Restart(regions_.old_size()); }

  void Begin(Scope scope, const char* cause) {
    log_ = std::make_unique<LogEntry>(LogEntry::BeginCycle(common_.log, cause));
    heuristics_.BeginCycle(MonotonicNanoseconds(), regions_.allocated());
    scope_ = scope;
    has_judged_old_ = false;
    if (scope == Scope::kWhole || scope == Scope::kOldStart) old_.Abandon();
    if (scope == Scope::kMixed && is_marking_old()) {
      Pace(regions_.available() / 4, regions_.old_size() / 16);
      phase_ = Phase::kOldTraced;
    } else {
      BeginMarking();
    }
  }

  // Goes on to the next phase, unless the baton has to be yielded first.
  void Step(int workers) {
    workers_ = workers;
    switch (phase_) {
      case Phase::kIdle:
        return;
      case Phase::kOldTraced:
        return EndMarking(old_, "Final Old Mark", Phase::kOldClearing);
      case Phase::kOldClearing:
        return ClearOld();
      case Phase::kMarking:
        return Mark();
      case Phase::kTraced:
        return EndMarking(marking(), "Final Mark", Phase::kClearing);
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

 private:
  // The cycle's own.
  Marking<C>& marking() { return scope_ == Scope::kWhole ? old_ : young_; }

  void BeginMarking() {
    const bool marks_young = scope_ != Scope::kWhole;
    const bool marks_old = !marks_young || scope_ == Scope::kOldStart;
    if (marks_old) policy_.BeginOldMarking(regions_.old_size());
    if (marks_old) is_old_traced_ = false;
    Pause(
        "Init Mark", "InitMark",
        [&] {
          if (marks_young) young_.Prepare(Generations::kYoung);
          if (!marks_old) return;
          old_.Prepare(marks_young ? Generations::kOld : Generations::kBoth);
        },
        [&] {
          regions_.BeginUnscannedEra();
          if (marks_young) young_.Begin();
          if (marks_old) old_.Begin();
        },
        [&](heap::MutatorState& mutator) {
          regions_.Retire(mutator);
          client_.VisitRootsOf(mutator,
                               marks_old ? RootUse::kMark : RootUse::kUpdate,
                               [&](Slot* root) { relocation_.Keep(root); });
        });
    Pace(regions_.available() / 2, marks_young && last_young_work_ != Bytes(0)
                                       ? last_young_work_
                                       : heap_.used());
    old_regions_ = marks_young ? remembered_.Begin() : 0;
    next_item_ = 0;
    phase_ = Phase::kMarking;
  }

  void Mark() {
    const bool has_roots = Share(old_regions_, [&](auto for_each) {
      CardScanner<C> scanner(heap_, client_, regions_);
      for_each([&](size_t i) {
        const Bytes dirty = remembered_.Gather(i, scanner);
        if (dirty != Bytes(0)) supervisor_.Report(dirty);
      });
    });
    if (!has_roots) return;
    if (std::exchange(old_regions_, 0) != 0) {
      log_->EndPhase("Scan cards", common_.pacer.work_done());
    }
    if (marking().Trace(workers_)) phase_ = Phase::kTraced;
  }

  // If the pause finds more to trace, the step is taken again.
  void EndMarking(Marking<C>& marking, const char* name, Phase next) {
    if (!marking.TraceLast(workers_)) return;
    Pause(
        name, "FinalMark", [] {},
        [&] {
          if (marking.TryEnd()) phase_ = next;
        },
        [](heap::MutatorState&) {});
    // A thread that waits for the revival would hold up a pause for ever.
    if (relocation_.is_reviving()) Step(workers_);
  }

  std::vector<Candidate> ClearAndSweep(Marking<C>& marking) {
    marking.Clear();
    Verify("after marking", [&](Invariants<C>& invariants) {
      invariants.CheckMarkedGraph(marking.snapshot());
    });
    return marking.Sweep();
  }

  void EndOldMarking(std::vector<Candidate> alive) {
    policy_.EndOldMarking(std::move(alive), regions_.old_size());
    has_judged_old_ = true;
  }

  void ClearOld() {
    EndOldMarking(ClearAndSweep(old_));
    log_->EndPhase("Process old references and free dead regions",
                   regions_.old_size());
    BeginMarking();
  }

  void Clear() {
    const Bytes work = common_.pacer.work_done();
    log_->EndPhase("Mark", work);
    young_runs_ = ClearAndSweep(marking());
    if (scope_ == Scope::kWhole) {
      const auto old = std::ranges::partition(young_runs_, [&](Candidate run) {
        return regions_.AgeOf(run.region) != Age::kOld;
      });
      EndOldMarking({old.begin(), old.end()});
      young_runs_.erase(old.begin(), old.end());
    } else {
      last_young_work_ = std::max(work, Bytes(1));
    }
    survived_ = TotalLive(young_runs_);
    log_->EndPhase("Process references and free dead regions", survived_);
    phase_ = Phase::kCleared;
  }

  // Before a thread runs again, its roots and the constants are in to-space,
  // and it heals whatever it loads. So from the pause on, nothing writes to
  // from-space, or stores a reference to it.
  void BeginEvacuation() {
    std::vector<Candidate> chosen = ChooseAndAge();
    const bool is_stressed = IsStressed(common_.options);
    relocation_.to_space().Open();
    Pause(
        "Init Evacuation", "InitEvacuation",
        [&] {
          for (const Candidate& refused :
               set_.Admit(std::move(chosen), !is_stressed)) {
            AgeInPlace(refused.region);
          }
        },
        [&] {
          regions_.BeginSettledEra();
          common_.SwitchBarriers(0, barriers::load_reference::kMoving);
          set_.HealConstants();
        },
        [&](heap::MutatorState& mutator) {
          regions_.Retire(mutator);
          client_.VisitRootsOf(mutator, RootUse::kUpdate,
                               [&](Slot* root) { relocation_.Heal(root); });
        });
    // What has found no room is still worth evacuating in the next cycle.
    for (const Candidate& run : std::exchange(young_runs_, {})) {
      if (regions_.AgeOf(run.region) == Age::kNew && !IsInSet(run.region)) {
        regions_.SetAge(run.region, Age::kSurvivor);
      }
    }
    copied_ = TotalLive(set_.members());
    uncopied_ = is_stressed ? 0 : copied_.count();
    regions_.set_reserve(Bytes(uncopied_));
    Pace(regions_.available() / 2, copied_);
    next_item_ = 0;
    phase_ = Phase::kEvacuating;
  }

  // Returns the regions to evacuate. The full young ones grow older as they
  // are.
  std::vector<Candidate> ChooseAndAge() {
    Bytes of_new;
    for (const auto [region, live] : young_runs_) {
      if (regions_.AgeOf(region) == Age::kNew) of_new += live;
    }
    const bool promotes_all =
        policy_.JudgeSurvivors(of_new, survived_ - of_new);
    std::vector<Candidate> movable;
    for (const Candidate& run : young_runs_) {
      if (promotes_all) regions_.SetAge(run.region, Age::kSurvivor);
      if (policy_.ShouldStay(run)) {
        AgeInPlace(run.region);
      } else {
        movable.push_back(run);
      }
    }
    return policy_.Choose(scope_, std::move(movable), regions_.old_size(),
                          heuristics_.need_while_old_moves());
  }

  void AgeInPlace(RegionIndex head) {
    const Age age = regions_.AgeOf(head);
    if (age == Age::kNew) regions_.SetAge(head, Age::kSurvivor);
    if (age == Age::kSurvivor) Promote(head);
  }
  void Promote(RegionIndex head) {
    regions_.SetAge(head, Age::kOld);
    regions_.StampUnscanned(head);
  }

  // A region in which an object has had to stay is promoted with it.
  void Evacuate() {
    const bool is_done = Share(set_.members().size(), [&](auto for_each) {
      ToSpace::Buffers buffers;
      for_each([&](size_t i) {
        const auto [region, live] = set_.members()[i];
        if (relocation_.MoveRegion(region, buffers)) Promote(region);
        if (uncopied_ != 0) {
          regions_.set_reserve(Bytes(uncopied_ -= live.count()));
        }
        supervisor_.Report(live);
      });
    });
    if (!is_done) return;
    log_->EndPhase("Evacuate", copied_);
    Verify("after evacuation", [](Invariants<C>& invariants) {
      invariants.CheckStrongInvariant();
    });
    PlanUpdate();
    phase_ = Phase::kUpdating;
  }

  bool IsInSet(RegionIndex region) const {
    return relocation_.IsInCollectionSet(heap_.BeginOf(region));
  }

  void PlanUpdate() {
    // A whole marking has read no card, and has listed no slot.
    const bool needs_all_old = scope_ == Scope::kWhole || set_.has_old();
    Bytes work;
    chores_.clear();
    regions_.ForEachStamped([&](RegionIndex head) {
      if (IsInSet(head) && !regions_.IsUnscanned(head)) return;
      const Chore::Kind kind = Chore::KindFor(regions_, head, needs_all_old);
      for (uint32_t i = 0; i < heap_.region(head).run_length; ++i) {
        chores_.push_back({head + i, kind, remembered_.In(head + i)});
        work += chores_.back().Work(heap_);
      }
    });
    regions_.set_reserve(Bytes(0));
    Pace(regions_.available(), work);
    are_shared_roots_healed_ = false;
    next_item_ = 0;
  }

  void Update() {
    const auto heal = [&](Slot* root) {
      relocation_.Heal(root);
      return true;
    };
    if (!std::exchange(are_shared_roots_healed_, true) &&
        !set_.members().empty()) {
      common_.VisitSharedRoots(RootUse::kUpdate,
                               [&](Slot* root) { heal(root); });
      client_.VisitWeakRoots(heal);
    }
    const bool is_done = Share(chores_.size(), [&](auto for_each) {
      Updater<C> updater(
          heap_, client_, regions_, relocation_,
          scope_ == Scope::kOldStart ? &old_.snapshot() : nullptr);
      for_each([&](size_t i) {
        updater.Do(chores_[i]);
        supervisor_.Report(chores_[i].Work(heap_));
      });
    });
    if (!is_done) return;
    remembered_.End();
    log_->EndPhase("Update references", common_.pacer.work_done());
    phase_ = Phase::kUpdated;
  }

  // After the handshake no thread is reading a forwarding header.
  void End() {
    Verify("after updating", [](Invariants<C>& invariants) {
      invariants.CheckStrongInvariant();
      invariants.CheckGraph();
    });
    common_.TurnBarriersOff(barriers::load_reference::kMoving);
    const bool has_moved_old = set_.has_old();
    for (const Candidate& member : set_.Dissolve()) {
      if (regions_.IsUnscanned(member.region)) {
        SettleThoseThatStayed(member.region);
      } else {
        regions_.Release(member.region);
      }
    }
    regions_.EndCycle();
    policy_.EndCycle(scope_, regions_.old_size());
    heuristics_.EndCycle(
        MonotonicNanoseconds(), regions_.allocated(),
        {.is_young = scope_ == Scope::kYoung || scope_ == Scope::kOldStart,
         .has_moved_old = has_moved_old,
         .survived = survived_,
         .copied = copied_,
         .old = regions_.old_size()});
    regions_.set_reserve(heuristics_.reserve());
    heap::AfterCollection(client_, {.free = heap_.capacity() - heap_.used(),
                                    .was_whole_heap = has_judged_old_});
    const Pacer::Delays delays = common_.pacer.End();
    log_->Pacing(delays.steps, delays.nanoseconds);
    log_->End(heuristics_.committed());
    has_had_slice_ = false;
    phase_ = Phase::kIdle;
  }

  // Mutators may be changing their headers.
  void SettleThoseThatStayed(RegionIndex region) {
    regions_.objects().ForEach(regions_.ExtentOf(region), [&](Offset offset) {
      const heap::Object object = heap_.At(offset);
      heap::Header header = object.header();
      while (!object.TryReplaceHeader(header, header.WithoutSelfForwarding())) {
      }
    });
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

  // Each worker calls `work` with a function that calls its argument for the
  // items that the worker gets. Returns whether all `count` have been done.
  template <typename Work>
  bool Share(size_t count, const Work& work) {
    if (next_item_ >= count) return true;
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
      Invariants<C> invariants(common_, when);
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
  const Supervisor<C> supervisor_{common_};
  GenerationPolicy policy_{heap_, common_.options};
  Marking<C> young_{common_, pool_, regions_.young_snapshot()};
  Marking<C> old_{common_, pool_, heap_.snapshot()};
  RememberedSlots<C> remembered_{heap_, regions_};
  CollectionSet<C> set_{common_};

  bool is_old_traced_ = false;
  bool has_had_slice_ = false;
  Bytes last_young_work_;

  // Of the cycle under way, or else of the last.
  std::unique_ptr<LogEntry> log_;
  Scope scope_ = Scope::kYoung;
  Phase phase_ = Phase::kIdle;
  int workers_ = 1;
  bool has_judged_old_ = false;
  bool are_shared_roots_healed_ = false;
  size_t old_regions_ = 0;  // Those whose cards are yet to be scanned.
  std::atomic<size_t> next_item_ = 0;
  std::atomic<size_t> uncopied_ = 0;  // The mutators leave room for it.
  std::vector<Candidate> young_runs_;
  std::vector<Chore> chores_;
  Bytes survived_;
  Bytes copied_;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_CYCLE_H_
