#include "vm/compilation/policy/archived_code.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

#include "jit/compiler.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/policy/queue.h"
#include "vm/compilation/policy/task.h"
#include "vm/compilation/reuse/piece.h"
#include "vm/compilation/reuse/profiles.h"
#include "vm/compilation/reuse/replay.h"
#include "vm/compilation/reuse/store.h"
#include "vm/compiler/archiving.h"

namespace tenon::vm::compiler {
namespace {

// The first call links much of what a piece needs. The few after it cost less
// to interpret than a piece does to install.
constexpr int32_t kCallsBeforeReuse = 3;
// The same for quick code, which is cheap to stay in.
constexpr int32_t kQuickCountBeforeReuse = 100;
constexpr uint32_t kMostAttemptsFromLoops = 8;

// Until a program has proved busy, its methods have the usual budgets, and it
// pays nothing for the archive's code.
Store* OpenOnceBusy() {
  if (Store* store = Store::IfOpen()) return store;
  if (!Store::IsOffered() || !HasProvedBusy()) return nullptr;
  Store& store = Store::Get();
  for (const auto [class_index, method_index] : store.packed().methods) {
    // An agent may have changed the class.
    const std::span<Method> methods = class_table[class_index]->methods;
    MethodCode* code = method_index < methods.size()
                           ? methods[method_index].code.load()
                           : nullptr;
    if (code != nullptr && code->call_budget > kCallsBeforeReuse) {
      code->call_budget = kCallsBeforeReuse;
    }
  }
  return &store;
}

// Those that are worth trying, the best first.
auto CandidatesFor(Store& store, const Task& task) {
  const std::span<const Label> items =
      store.packed().ItemsOf(KeyOf(*task.code->method));
  const Label wanted = {
      .is_at_loop = task.loop_entry.has_value(),
      .bci = task.loop_entry ? task.loop_entry->bci : uint16_t{0}};
  const Code* current = CurrentCodeOf(*task.code, task.loop_entry);
  const auto* history = History::IfAny(*task.code);
  const Label* last = history != nullptr && !task.loop_entry
                          ? history->reuse.last_piece.load()
                          : nullptr;
  const bool needs_thorough = current != nullptr && !current->is_archived;
  return items | std::views::reverse |
         std::views::filter([=, &store](const Label& label) {
           return label.HasEntryOf(wanted) &&
                  (last == nullptr || &label > last) &&
                  (label.kind == Label::Kind::kThorough || !needs_thorough) &&
                  store.VerdictOn(label) != Verdict::kUsed;
         });
}

Verdict Try(Thread& thread, const Task& task, const Label& label,
            const Piece& piece) {
  const uint32_t features =
      jit::CpuFeatures(options().use_cpu_extensions, options().max_vector_size);
  if ((piece.header().cpu_features & ~features) != 0) {
    return Verdict::kOtherProcessor;
  }
  if (task.loop_entry &&
      task.loop_entry->lock_count != piece.header().lock_count) {
    return Verdict::kOtherClass;
  }
  RuntimeView view(thread, /*profiles=*/nullptr);
  view.Hold(task.code->method->holder);
  Replay replay(thread, view, piece, task.code->method);
  if (const std::optional<Verdict> objection = replay.FindObjection()) {
    return *objection;
  }
  const bool is_quick = label.kind == Label::Kind::kQuick;
  History& history = History::Of(*task.code);
  if (!task.loop_entry) history.reuse.last_piece = &label;
  if (!is_quick) history.is_hot = true;
  if (!InstallArchived(
          task,
          {.is_quick = is_quick, .has_withheld = piece.header().has_withheld},
          replay.LinkedCode(), thread, view)) {
    return Verdict::kNoRoom;
  }
  for (MethodCode* source : replay.sources()) MakeProfileDue(*source);
  return Verdict::kUsed;
}

enum class Outcome : uint8_t { kInstalled, kNotYet, kNothingToTry };

Outcome TryCandidates(Thread& thread, Store& store, const Task& task) {
  Outcome outcome = Outcome::kNothingToTry;
  for (const Label& label : CandidatesFor(store, task)) {
    const Verdict verdict =
        Try(thread, task, label, Piece(store.packed().BodyOf(label)));
    store.VerdictOn(label) = verdict;
    if (verdict == Verdict::kUsed) return Outcome::kInstalled;
    outcome = Outcome::kNotYet;
  }
  return outcome;
}

}  // namespace

void OfferArchivedCode(std::string_view packed) {
  if (MayReuseCode()) Store::Offer(packed);
}

bool HasBetterArchived(MethodCode& code) {
  Store* store = Store::IfOpen();
  return store != nullptr && !CandidatesFor(*store, {&code, {}}).empty();
}

void HastenIfArchived(MethodCode& code) {
  if (!HasBetterArchived(code)) return;
  const Code* current = CurrentCodeOf(code);
  code.call_budget =
      std::min(code.call_budget, current != nullptr && current->is_quick
                                     ? kQuickCountBeforeReuse
                                     : kCallsBeforeReuse);
  if (auto* history = History::IfAny(code)) {
    history->reuse.calls_waited = 0;
  }
}

// Attempts come at doubling intervals, for as long as the method would anyway
// have waited to be compiled.
bool ReuseForCalls(Thread& thread, MethodCode& code) {
  Store* store = OpenOnceBusy();
  if (store == nullptr) return false;
  const Code* current = CurrentCodeOf(code);
  if (current != nullptr && !current->is_quick) return false;
  const bool is_interpreted = current == nullptr;
  History& history = History::Of(code);
  const int64_t waited = history.reuse.calls_waited;
  const int64_t left =
      std::min<int64_t>(is_interpreted ? options().call_threshold
                                       : options().thorough_threshold,
                        INT32_MAX) -
      waited;
  if (left <= 0) return false;
  const Outcome outcome = TryCandidates(thread, *store, {&code, {}});
  if (outcome == Outcome::kInstalled) return true;
  int64_t wait = std::min(
      std::max<int64_t>(
          waited, is_interpreted ? kCallsBeforeReuse : kQuickCountBeforeReuse),
      left);
  if (outcome == Outcome::kNothingToTry) {
    // Another class with the same bytes has taken them, and this has no
    // profile.
    const bool came_early =
        history.compilations == 0 && history.reuse.last_piece == nullptr &&
        store->packed().HasCodeForCalls(KeyOf(*code.method));
    if (!came_early) return false;
    wait = left;
  }
  history.reuse.calls_waited += static_cast<int32_t>(wait);
  code.call_budget = static_cast<int32_t>(wait);
  return true;
}

void ReuseForLoop(Thread& thread, MethodCode& code,
                  std::optional<jit::LoopEntry> entry) {
  Store* store = OpenOnceBusy();
  if (store == nullptr) return;
  History& history = History::Of(code);
  const auto attempt = [&](std::optional<jit::LoopEntry> at) {
    if (history.reuse.attempts_from_loops < kMostAttemptsFromLoops &&
        CurrentCodeOf(code, at) == nullptr &&
        TryCandidates(thread, *store, {&code, at}) == Outcome::kNotYet) {
      ++history.reuse.attempts_from_loops;
    }
  };
  attempt(std::nullopt);
  if (entry) attempt(entry);
}

}  // namespace tenon::vm::compiler
