#include "vm/compilation/policy/refolding.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/frames/frames.h"
#include "vm/core/class_group.h"
#include "vm/core/safepoints.h"

namespace tenon::vm::compiler {
namespace {

// These two count from the first provisional code. In between, the share of the
// time rises evenly from the least to all of it.
constexpr int64_t kNanosecondsBeforeFirst = 100'000'000;
constexpr double kNanosecondsUntilUnlimited = 30e9;
constexpr double kLeastShare = 0.04;

constinit std::atomic<bool> may_be_any = false;
constinit std::atomic<int64_t> first_installed = 0;

// The compiler's thread has these to itself.
constinit int64_t end_of_rest = 0;
constinit bool has_replaced_any = false;
constinit bool has_replaced_loop = false;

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

// Loops first, as they are known to run long. Then the newest, which is the
// most likely to be hot still.
std::optional<Task> Choose() {
  const MutexLock lock(registry_mutex);
  Code* chosen = nullptr;
  for (Code* code : registry.load()->codes) {
    if (code->is_provisional && !code->is_retired && !code->was_refolded &&
        (chosen == nullptr || code->loop_entry || !chosen->loop_entry) &&
        Revive(*code->source->method->holder->group)) {
      chosen = code;
    }
  }
  if (chosen == nullptr) {
    may_be_any = false;
    return std::nullopt;
  }
  chosen->was_refolded = true;
  return Task{chosen->source, chosen->loop_entry, /*is_refolding=*/true};
}

}  // namespace

bool NoteProvisionalCode() {
  if (first_installed == 0) first_installed = MonotonicNanoseconds();
  return !may_be_any.exchange(true);
}

Deadline TimeToRefold() {
  if (!may_be_any) return Deadline::Never();
  const int64_t time =
      std::max(end_of_rest, first_installed + kNanosecondsBeforeFirst);
  return Deadline::After(std::max<int64_t>(time - MonotonicNanoseconds(), 0));
}

std::optional<Task> NextToRefold(Thread& thread) {
  if (has_replaced_loop) LeaveReplacedCode(thread);
  if (!TimeToRefold().HasPassed()) return std::nullopt;
  const std::optional<Task> task = Choose();
  if (!task && has_replaced_any) LeaveReplacedCode(thread);
  return task;
}

void OnRefolded(const Task& task, int64_t nanoseconds) {
  has_replaced_any = true;
  has_replaced_loop |= task.loop_entry.has_value();
  const int64_t now = MonotonicNanoseconds();
  const double share = std::clamp(
      static_cast<double>(now - first_installed) / kNanosecondsUntilUnlimited,
      kLeastShare, 1.0);
  end_of_rest = now + static_cast<int64_t>(static_cast<double>(nanoseconds) *
                                           (1 / share - 1));
}

}  // namespace tenon::vm::compiler
