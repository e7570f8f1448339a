#include "vm/compilation/policy/refinement.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>
#include <vector>

#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/frames.h"
#include "vm/core/class_group.h"
#include "vm/core/safepoints.h"

namespace tenon::vm::compiler {
namespace {

constexpr int64_t kNanosecondsBeforeRefolding = 100'000'000;
// Probes stay this long, to see more than one moment of the program.
constexpr int64_t kNanosecondsOfProbing = 400'000'000;
constexpr uint32_t kMostDoublings = 10;
// From the first code that could be refined, the share of the time rises evenly
// from the least to all of it.
constexpr double kNanosecondsUntilUnlimited = 20e9;
constexpr double kLeastShare = 0.04;

constexpr int64_t kNever = INT64_MAX;
constinit std::atomic<int64_t> earliest_due = kNever;
constinit std::atomic<int64_t> first_installed = 0;

constinit std::atomic<int64_t> end_of_rest = 0;
constinit std::atomic<bool> has_replaced_any = false;
constinit std::atomic<bool> has_replaced_loop = false;

// A frame may stay in a loop for ever, and the way from there to better code
// leads through the interpreter. The old code is still right, so no thread has
// to wait for another.
void LeaveReplacedCode(Thread& thread) {
  has_replaced_any = has_replaced_loop = false;
  const NoPauseScope no_pause(thread);
  const SafeScope safe(thread);
  const auto leave = [](Thread& each) {
    DeoptimizeOnReturn(each, [](const Code& code) {
      return code.is_provisional && code.is_retired;
    });
  };
  const Errand errand(leave);
}

// Returns whether that is sooner than it was.
bool LookAgainBy(int64_t time) {
  int64_t due = earliest_due;
  while (time < due && !earliest_due.compare_exchange_weak(due, time)) {
  }
  return time < due;
}

int64_t TimeToRefineCode(const Code& code) {
  return code.is_provisional ? first_installed + kNanosecondsBeforeRefolding
                             : code.due;
}

// Loops first, as they are known to run long. Then the newest, which is the
// most likely to be hot still.
std::optional<Task> Choose() {
  const int64_t now = MonotonicNanoseconds();
  const MutexLock lock(registry_mutex);
  earliest_due = kNever;
  std::vector<Code*>& unrefined = registry.load()->unrefined;
  for (auto place = unrefined.end(); place != unrefined.begin();) {
    const Code& code = **--place;
    const bool is_wanted = code.AwaitsRefinement();
    if (is_wanted && TimeToRefineCode(code) > now) {
      LookAgainBy(TimeToRefineCode(code));
      continue;
    }
    place = unrefined.erase(place);
    if (!is_wanted || !Revive(*code.source->method->holder->group)) continue;
    LookAgainBy(now);
    return Task{
        code.source, code.loop_entry,
        code.due <= now ? Task::Purpose::kProbing : Task::Purpose::kRefolding};
  }
  return std::nullopt;
}

}  // namespace

void PlanRefinement(Code& code, Task::Purpose purpose) {
  const Options& o = options();
  const int64_t now = MonotonicNanoseconds();
  if (code.has_probes) {
    code.due = now + (o.tuning_delay == 0 ? 0 : kNanosecondsOfProbing);
  } else if (o.tuning_delay > 0 && o.background && o.use_inlining &&
             !code.is_quick && !code.loop_entry &&
             (purpose != Task::Purpose::kTuning || code.profile == nullptr)) {
    constexpr int64_t kLongestDelay = 1'000'000'000;
    const uint32_t doublings =
        std::min(History::Of(*code.source).probings.load(), kMostDoublings);
    code.due =
        now +
        (std::min(o.tuning_delay, kLongestDelay) * kNanosecondsPerMillisecond
         << doublings);
  }
}

bool NoteInstalled(const Code& code) {
  if (!code.AwaitsRefinement()) return false;
  if (first_installed == 0) first_installed = MonotonicNanoseconds();
  return LookAgainBy(TimeToRefineCode(code));
}

Deadline TimeToRefine() {
  const int64_t due = earliest_due;
  if (due == kNever) return Deadline::Never();
  return Deadline::After(std::max<int64_t>(
      std::max(end_of_rest.load(), due) - MonotonicNanoseconds(), 0));
}

std::optional<Task> NextToRefine(Thread& thread) {
  if (has_replaced_loop) LeaveReplacedCode(thread);
  if (!TimeToRefine().HasPassed()) return std::nullopt;
  const std::optional<Task> task = Choose();
  if (!task && has_replaced_any) LeaveReplacedCode(thread);
  return task;
}

void OnRefined(const Task& task, int64_t nanoseconds) {
  if (task.purpose == Task::Purpose::kRefolding) has_replaced_any = true;
  if (task.loop_entry) has_replaced_loop = true;
  const int64_t now = MonotonicNanoseconds();
  const double share = std::clamp(
      static_cast<double>(now - first_installed) / kNanosecondsUntilUnlimited,
      kLeastShare, 1.0);
  end_of_rest = now + static_cast<int64_t>(static_cast<double>(nanoseconds) *
                                           (1 / share - 1));
}

}  // namespace tenon::vm::compiler
