// A trap is no reason to recompile at once: it costs about a thousandth of a
// compilation, and meanwhile the interpreter links and profiles the paths that
// were missed. So code is replaced after some number of traps, and that number
// doubles with each compilation of the method. Together with the profile's
// memory of lost bets, this keeps recompilation from going on for ever.

#include "vm/compilation/policy/policy.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "jit/compiler.h"
#include "jit/handles.h"
#include "jit/request.h"
#include "vm/compilation/code/code.h"
#include "vm/compilation/code/code_registry.h"
#include "vm/compilation/code/events.h"
#include "vm/compilation/code/history.h"
#include "vm/compilation/code/options.h"
#include "vm/compilation/frames/frames.h"
#include "vm/compilation/policy/archived_code.h"
#include "vm/compilation/policy/queue.h"
#include "vm/compiler/compiler.h"
#include "vm/compiler/raw_memory.h"
#include "vm/core/frame.h"
#include "vm/core/method_code.h"
#include "vm/core/thread.h"

namespace tenon::vm::compiler {
namespace {

// A loop budget is this part of the threshold, so that a frame soon notices
// code that has become ready for it.
constexpr int64_t kLoopPeriods = 6;
// The budget of a method that waits in the queue, by which it shows its heat.
constexpr int32_t kCallsWhileWaiting = 100;
// Quick code keeps no profile, so when it has become hot the interpreter takes
// this many calls, to see what they are like by now.
constexpr uint32_t kSampledCalls = 150;
// How often quick code shows its heat while it waits for its replacement.
constexpr int32_t kCountWhileWaiting = 2000;
// How often code with probes looks at the clock.
constexpr int32_t kCountWhileProbing = 3000;
// Code that traps this many times too often is retired without waiting for its
// replacement.
constexpr uint32_t kPatience = 16;
constexpr uint32_t kMaxDoublings = 10;

int32_t Budget(int64_t count) {
  return static_cast<int32_t>(std::clamp<int64_t>(count, 1, INT32_MAX));
}

int32_t LoopPeriod() { return Budget(options().loop_threshold / kLoopPeriods); }

int64_t Doubled(int64_t count, MethodCode& code) {
  const uint32_t compilations = History::Of(code).compilations;
  return int64_t{Budget(count)}
             << std::clamp<uint32_t>(compilations, 1, kMaxDoublings) >>
         1;
}

bool MayCompile(MethodCode& code) {
  if (options().enabled && !WasRefused(code) && !IsExcluded(code.method)) {
    return true;
  }
  code.call_budget = code.loop_budget = INT32_MAX;
  return false;
}

// The next backward branch asks for its loop to be compiled.
void SpendLoopBudget(MethodCode& code) {
  History& history = History::Of(code);
  history.last_call_budget = code.call_budget;
  history.loop_periods = kLoopPeriods;
  code.loop_budget = 0;
}

void RequestThoroughCode(Thread& thread, MethodCode& code) {
  History::Of(code).is_hot = true;
  code.call_budget = kCountWhileWaiting;
  Submit(thread, {&code, std::nullopt});
}

void RequestTunedCode(Thread& thread, const Code& probing) {
  MethodCode& code = *probing.source;
  code.call_budget = kCountWhileProbing;
  if (MonotonicNanoseconds() >= probing.due) {
    Submit(thread, {&code, std::nullopt, Task::Purpose::kTuning});
  }
}

// The locals travel where arguments do, and the operand stack does not.
bool CanReplace(const Frame& frame) {
  const uint32_t locals = frame.code()->method->info->code->max_locals;
  return options().use_osr && !History::Of(*frame.code()).are_loops_refused &&
         frame.slot_count() == locals && locals <= Thread::kMaxArgumentSlots;
}

std::optional<jit::LoopEntry> EntryFor(const Frame& frame) {
  if (!CanReplace(frame)) return std::nullopt;
  return jit::LoopEntry{static_cast<uint16_t>(frame.bci()),
                        static_cast<uint16_t>(frame.lock_count())};
}

void OnTrap(Code& code, jit::Trap trap) {
  if (trap == jit::Trap::kOuterLoop) return SpendLoopBudget(*code.source);
  if (trap == jit::Trap::kStress || trap == jit::Trap::kFault ||
      code.is_retired) {
    return;
  }
  const int64_t threshold = Doubled(options().trap_threshold, *code.source);
  const uint32_t traps = ++code.traps;
  if (traps < threshold) return;
  if (trap == jit::Trap::kIrregular) {
    History::Of(*code.source).is_refused = true;
  }
  // Archived code is replaced by the interpreter, which can link what it needs.
  if (options().background && !code.loop_entry &&
      !(code.is_archived && HasBetterArchived(*code.source)) &&
      traps < kPatience * threshold && MayCompile(*code.source)) {
    return Submit(*Thread::Current(), {code.source, std::nullopt});
  }
  Lose(code);
}

void OnCodeLost(const Code& code) {
  if (code.loop_entry) {
    ++History::Of(*code.source).compilations;
    return;
  }
  code.source->call_budget = Budget(
      Doubled(std::min<int64_t>(options().call_threshold, kCallsWhileWaiting),
              *code.source));
  HastenIfArchived(*code.source);
}

}  // namespace

Mode Initialize(Mode mode) {
  code_events.trapped.Listen(OnTrap);
  code_events.lost.Listen(OnCodeLost);
  code_events.sweep_wanted.Listen(WakeCompilerThread);
  Options& o = options();
  o.enabled = mode != Mode::kInterpretOnly;
  if (mode == Mode::kCompileEverything) {
    // The first call links what the compiler cannot.
    o.background = false;
    o.call_threshold = 1;
    o.thorough_threshold = 0;
    o.loop_threshold = 60;
    o.trap_threshold = 2;
  }
  return mode;
}

VectorSupport SupportForVectors() {
  const jit::Capabilities machine =
      jit::CapabilitiesOf(options().enabled && options().use_cpu_extensions,
                          options().max_vector_size);
  return {Bytes(machine.vector_size), machine.has_fma};
}

void OnMethodPrepared(MethodCode* code) {
  code->call_budget = Budget(options().call_threshold);
  code->loop_budget = LoopPeriod();
  HastenIfArchived(*code);
}

void OnMethodArchived(MethodCode* code) {
  const Options defaults;
  code->call_budget = Budget(defaults.call_threshold);
  code->loop_budget = Budget(defaults.loop_threshold / kLoopPeriods);
}

bool OnCallBudgetSpent(Thread& thread, MethodCode* code) {
  if (!MayCompile(*code)) return false;
  if (!options().background) SweepCode(thread);
  if (ReuseForCalls(thread, *code)) return CurrentCodeOf(*code) != nullptr;
  const Code* current = CurrentCodeOf(*code);
  code->call_budget = kCallsWhileWaiting;
  if (current == nullptr) {
    Submit(thread, {code, std::nullopt});
  } else if (current->has_probes) {
    RequestTunedCode(thread, *current);
  } else if (current->is_quick) {
    History& history = History::Of(*code);
    if (!history.is_hot && history.sampled_calls++ < kSampledCalls) {
      code->call_budget = 0;
      return false;
    }
    RequestThoroughCode(thread, *code);
  }
  return CurrentCodeOf(*code) != nullptr;
}

Address OnLoopBudgetSpent(Thread& thread, const Frame& frame) {
  MethodCode& code = *frame.code();
  if (!MayCompile(code)) return {};
  code.loop_budget = LoopPeriod();
  ReuseForLoop(thread, code, EntryFor(frame));
  History& history = History::Of(code);
  // Short loops that add up are served by the method's own code.
  if (history.last_call_budget.exchange(code.call_budget) != code.call_budget) {
    history.loop_periods = 0;
  }
  const bool runs_long = ++history.loop_periods >= kLoopPeriods;
  if (runs_long) history.is_hot = true;
  // A method that loops is worth compiling after few calls, but not after one.
  const bool is_called_again = code.call_budget < options().call_threshold - 1;
  // A trap that leaves this much to the interpreter is one too many.
  const Code* current = CurrentCodeOf(code);
  if (current != nullptr ? runs_long && current->traps > 0 : is_called_again) {
    Submit(thread, {&code, std::nullopt});
  }
  const std::optional<jit::LoopEntry> entry = EntryFor(frame);
  if (!entry) return {};
  if (runs_long && CurrentCodeOf(code, entry) == nullptr) {
    Submit(thread, {&code, entry});
  }
  const Code* compiled = CurrentCodeOf(code, entry);
  if (compiled == nullptr) return {};
  for (uint32_t i = 0; i < frame.slot_count(); ++i) {
    thread.arguments[i] = frame.slot(i);
  }
  return compiled->entry();
}

void OnCompiledPoll(Thread& thread) {
  const Frame frame = Frame::Top(thread);
  const Code& code = CodeOf(frame);
  MethodCode& source = *code.source;
  if (!code.IsTemporary() || source.call_budget >= 0 || !MayCompile(source)) {
    return;
  }
  if (!code.is_retired) {
    if (code.has_probes) return RequestTunedCode(thread, code);
    if (!ReuseForCalls(thread, source)) RequestThoroughCode(thread, source);
    return;
  }
  // The way from here to better code leads through the interpreter.
  source.call_budget = 0;
  DeoptimizeOnReturn(frame);
}

}  // namespace tenon::vm::compiler
