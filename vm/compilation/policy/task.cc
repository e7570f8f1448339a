#include "vm/compilation/policy/task.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "barriers/emitter.h"
#include "base/mutex.h"
#include "jit/code/compiled_method.h"
#include "jit/compiler.h"
#include "jit/request.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/directives.h"
#include "vm/compilation/code/handles.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/code/perf_map.h"
#include "vm/compilation/frames/code_sweeper.h"
#include "vm/compilation/policy/archived_code.h"
#include "vm/compilation/policy/barrier_counts.h"
#include "vm/compilation/policy/debugging.h"
#include "vm/compilation/policy/entries.h"
#include "vm/compilation/policy/queue.h"
#include "vm/compilation/policy/refinement.h"
#include "vm/compilation/reuse/recorder.h"
#include "vm/compilation/reuse/saving.h"
#include "vm/compilation/view/installation.h"
#include "vm/compilation/view/runtime_view.h"
#include "vm/compiler/observation.h"
#include "vm/compiler/statistics.h"

namespace tenon::vm::compiler {
namespace {

// Each lost bet is remembered where it was made, so compilations come to an end
// by themselves. Should they not, the code after this many bets on nothing.
constexpr uint32_t kMaxSpeculations = 60;

// Calls and iterations that code with probes runs for, at the least.
constexpr int32_t kProbedCount = 3000;

// Code that finds no room after this many evictions stays interpreted.
constexpr uint8_t kMaxRejections = 3;

// In place of the number of a compilation.
constexpr int64_t kArchived = 0;

constexpr jit::Budget kNoInlining = {};

constinit std::atomic<int64_t> compilations = 0;
constinit std::atomic<bool> has_no_cache = false;

std::string NameOf(const Task& task) {
  const std::string name = FilterName(task.code->method);
  return task.loop_entry ? name + " @ " + std::to_string(task.loop_entry->bci)
                         : name;
}

jit::Budget BudgetFor(const Task& task) {
  if (!options().use_inlining) return kNoInlining;
  const bool is_hot = task.loop_entry || task.purpose != Task::Purpose::kNeed ||
                      History::Of(*task.code).is_hot ||
                      options().thorough_threshold <= 0;
  return is_hot ? jit::kThoroughBudget : jit::kQuickBudget;
}

struct Result {
  jit::CompiledMethod code;
  Grade grade;
  std::optional<NewPiece> piece;
};

bool MayBeKept(const Task& task) {
  return task.purpose == Task::Purpose::kNeed && IsKeepingCode() &&
         KeyOf(*task.code->method) != kNoKey;
}

// Code that replaces other code goes on with its profile, and with its probes
// unless their time is up.
Grade InheritedGrade(const Task& task, Thread& thread,
                     const jit::Budget& budget) {
  if (task.loop_entry || budget.is_quick) return {};
  const RunningScope running(thread);
  const Code* current = CurrentCodeOf(*task.code);
  const bool is_first = current == nullptr || current->profile == nullptr;
  if (task.purpose == Task::Purpose::kProbing ||
      (is_first && options().tuning_delay == 0)) {
    ++History::Of(*task.code).probings;
    return {.profile = std::make_shared<jit::ContextProfile>(),
            .has_probes = true};
  }
  if (is_first) return {};
  return {.profile = current->profile,
          .has_probes =
              current->has_probes && task.purpose != Task::Purpose::kTuning};
}

const char* KindOf(const Task& task, const Grade& grade) {
  if (grade.is_quick) return "quick";
  if (grade.profile != nullptr) return grade.has_probes ? "probing" : "tuned";
  return task.purpose == Task::Purpose::kRefolding ? "refolded" : "thorough";
}

// These two return why there is no code, or null.

const char* Compile(const Task& task, const jit::Request& request,
                    RuntimeView& view, Result& result, std::string& dump) {
  const Options& o = options();
  result.code = {};
  result.grade.is_quick = request.budget.is_quick;
  jit::BarrierCounts counts;
  const bool is_counted = !o.barrier_counts_file.empty();
  std::optional<Recorder> recorder;
  if (MayBeKept(task) && result.grade.profile == nullptr) {
    recorder.emplace(view, request);
  }
  const char* failure =
      jit::Compile(recorder ? static_cast<jit::Runtime&>(*recorder) : view,
                   o.tests_cards ? barriers::LinkedEmitter().Sparing()
                                 : barriers::LinkedEmitter(),
                   request,
                   {.use_cpu_extensions = o.use_cpu_extensions,
                    .max_vector_size = o.max_vector_size,
                    .verify = o.verify,
                    .skipped_passes = o.skipped_passes,
                    .names = &view,
                    .dump = o.print_ir ? &dump : nullptr,
                    .barrier_counts = is_counted ? &counts : nullptr},
                   result.code);
  if (is_counted && failure == nullptr) AddBarrierCounts(counts);
  if (recorder && failure == nullptr) {
    result.grade.has_withheld = recorder->has_withheld();
    result.piece = recorder->Finish(result.code);
  }
  return failure;
}

const char* InstallResult(const Task& task, const Grade& grade,
                          jit::CompiledMethod result, Thread& thread,
                          const RuntimeView& view, int64_t number) {
  const RunningScope running(thread);
  auto code = std::make_unique<Code>(std::move(result), task.code,
                                     task.loop_entry, grade.is_quick);
  code->number = static_cast<uint32_t>(number);
  code->is_archived = number == kArchived;
  // Quick code gives way anyway if it is hot.
  code->is_provisional = grade.has_withheld && !grade.is_quick;
  code->profile = grade.profile;
  code->has_probes = grade.has_probes;
  PlanRefinement(*code, task.purpose);
  const Code* installed = code.get();
  History& history = History::Of(*task.code);
  switch (Install(std::move(code), view, AddressOf)) {
    case Installation::kOutdated:
      if (task.loop_entry) ++history.compilations;
      return "an assumption failed meanwhile";
    case Installation::kNoRoom:
      EvictOldCode();
      if (++history.rejections >= kMaxRejections) history.is_refused = true;
      return "the code cache is full";
    case Installation::kNoCache:
      if (!has_no_cache.exchange(true)) {
        std::fputs(
            "tenon: warning: the system refused memory for compiled code, so "
            "all is interpreted (see -XX:ReservedCodeCacheSize)\n",
            stderr);
      }
      return "there is no code cache";
    default:
      history.rejections = 0;
      if (NoteInstalled(*installed)) StartOrWakeCompilerThread();
      if (grade.has_probes) {
        task.code->call_budget = static_cast<int32_t>(
            std::min<int64_t>(options().thorough_threshold, kProbedCount));
      }
      if (grade.is_quick) {
        task.code->call_budget = static_cast<int32_t>(
            std::min<int64_t>(options().thorough_threshold, INT32_MAX));
        HastenIfArchived(*task.code);
      }
      if (options().perf_map || options().perf_map_inlining) {
        AddToPerfMap(*installed, NameOf(task));
      }
      return nullptr;
  }
}

}  // namespace

void Perform(const Task& task, Thread& thread, RuntimeView& view) {
  // It may have got a breakpoint while it waited.
  if (IsExcluded(task.code->method)) return;
  const Options& o = options();
  History& history = History::Of(*task.code);
  const int64_t number = ++compilations;
  if (has_no_cache || number > o.limit) {
    history.is_refused = true;
    return;
  }
  view.Hold(task.code->method->holder);
  const int64_t start = MonotonicNanoseconds();
  jit::Request request = {
      .method = Wrap(task.code->method),
      .loop_entry = task.loop_entry,
      .budget = BudgetFor(task),
      .speculate = history.compilations < kMaxSpeculations && o.use_speculation,
      .stress = o.deoptimize_a_lot,
      .keeps_variables = frames_keep_variables,
      .reports_exceptions = are_exceptions_reported};
  if (!task.loop_entry && task.purpose == Task::Purpose::kNeed) {
    ++history.compilations;
  }
  std::string dump;
  Result result = {.grade = InheritedGrade(task, thread, request.budget)};
  if (result.grade.has_probes) request.probes = result.grade.profile.get();
  const char* failure = Compile(task, request, view, result, dump);
  if (failure != nullptr && result.grade.profile != nullptr) {
    request.may_exceed_budget = false;
    failure = Compile(task, request, view, result, dump);
  }
  if (failure != nullptr) {
    // A callee may be to blame.
    request.budget = kNoInlining;
    failure = Compile(task, request, view, result, dump);
  }
  const size_t size = result.code.instructions.size();
  if (failure != nullptr) {
    (task.loop_entry ? history.are_loops_refused : history.is_refused) = true;
    ++statistics.refusals;
  } else {
    failure = InstallResult(task, result.grade, std::move(result.code), thread,
                            view, number);
    if (failure != nullptr) ++statistics.rejections;
  }
  if (failure == nullptr && result.piece) {
    KeepCode(*task.code->method, task.loop_entry, request.budget.is_quick,
             std::move(*result.piece));
  }
  ++statistics.compilations;
  {
    const RunningScope running(thread);
    compiler_events.compiled.Post(
        thread,
        {number, task.code->method, start, size, result.grade.is_quick,
         result.grade.has_probes, task.loop_entry.has_value(), failure});
  }
  statistics.nanoseconds += MonotonicNanoseconds() - start;
  if (!o.print_compilation && !o.print_ir) return;
  std::printf("%5" PRId64 " %6" PRId64 " us %6zu bytes %-8s %s%s%s\n%s", number,
              (MonotonicNanoseconds() - start) / 1000, size,
              KindOf(task, result.grade), NameOf(task).c_str(),
              failure != nullptr ? " is not compiled: " : "",
              failure != nullptr ? failure : "", dump.c_str());
  std::fflush(stdout);
}

bool InstallArchived(const Task& task, const Grade& grade,
                     jit::CompiledMethod code, Thread& thread,
                     const RuntimeView& view) {
  const size_t size = code.instructions.size();
  if (InstallResult(task, grade, std::move(code), thread, view, kArchived) !=
      nullptr) {
    return false;
  }
  if (options().print_compilation) {
    std::printf("%15s %6zu bytes %-8s %s\n", "archived", size,
                grade.is_quick ? "quick" : "thorough", NameOf(task).c_str());
    std::fflush(stdout);
  }
  return true;
}

}  // namespace tenon::vm::compiler
