#ifndef TENON_COLLECTORS_CONCURRENT_GENERATION_POLICY_H_
#define TENON_COLLECTORS_CONCURRENT_GENERATION_POLICY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/units.h"
#include "collectors/concurrent/heuristics.h"
#include "collectors/options.h"
#include "heap/heap.h"

namespace tenon::collectors::concurrent {

// What a cycle does besides collecting the young generation.
enum class Scope : uint8_t {
  kYoung,     // Nothing.
  kOldStart,  // Begins an old marking, which goes on between the cycles.
  kMixed,     // Ends that marking if there is one, and evacuates old regions.
  kWhole,     // Marks both generations as one, and evacuates from both.
};

// Which scope a cycle has, what it evacuates and promotes, and how fast an old
// marking must get on. docs/lowpause.md states the rules. `old` is always the
// present size of the old generation.
class GenerationPolicy {
 public:
  enum class OldMarking : uint8_t { kNone, kTracing, kTraced };

  GenerationPolicy(const heap::Heap& heap, const Options& options);

  // Whether the next cycle should not wait for the young generation to fill.
  bool HasMixedWork() const { return !old_candidates_.empty(); }
  Scope NextScope(OldMarking marking, Bytes old);

  void BeginOldMarking(Bytes old);
  // What that marking must do before the next cycle may interrupt it.
  Bytes OldWorkDue(Bytes old) const;
  void NoteOldWork(Bytes work) { old_work_ += work; }
  // `alive` has the old runs that it has judged.
  void EndOldMarking(std::vector<Candidate> alive, Bytes old);
  // After a full collection.
  void Restart(Bytes old);
  void EndCycle(Scope scope, Bytes old);

  // After a young marking, which has found so much alive of the objects that
  // were new and of those that had survived before. Returns whether the new
  // ones should be promoted at once.
  bool JudgeSurvivors(Bytes of_new, Bytes of_survivors);
  // Whether a young run is too full, or is otherwise not to be evacuated.
  bool ShouldStay(const Candidate& run) const;
  // The regions to evacuate, each generation's emptiest first. The copies of
  // old ones leave the mutators their `need`, if they can.
  std::vector<Candidate> Choose(Scope scope, std::vector<Candidate> young,
                                Bytes old, Bytes need);

 private:
  bool IsMovable(const Candidate& run) const;
  void ChooseOld(Scope scope, Bytes room, Bytes old,
                 std::vector<Candidate>& chosen);
  Scope NextScopeUnderStress(OldMarking marking);
  void PlanOldMarking(Bytes old);

  const heap::Heap& heap_;
  const Options& options_;
  uint64_t cycles_ = 0;

  // The size at which the old generation is next marked.
  Bytes threshold_;
  Bytes old_live_;
  Bytes old_at_start_;
  Bytes old_work_;
  std::vector<Candidate> old_candidates_;  // The emptiest first.
  int mixed_cycles_left_ = 0;
  bool has_made_room_ = false;

  Bytes survivors_;
  int promoting_cycles_left_ = 0;
};

}  // namespace tenon::collectors::concurrent

#endif  // TENON_COLLECTORS_CONCURRENT_GENERATION_POLICY_H_
