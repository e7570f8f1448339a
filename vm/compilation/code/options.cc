#include "vm/compilation/code/options.h"

#include <sched.h>

#include <string>

#include "base/flag_table.h"
#include "vm/compilation/code/directives.h"
#include "vm/compiler/compiler.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {

namespace {

// By the affinity alone, since a start cannot afford to read its cgroup.
bool HasManyProcessors() {
  constexpr int kMany = 16;
  cpu_set_t allowed;
  // It fails if there are more than the set can hold.
  return sched_getaffinity(0, sizeof(allowed), &allowed) != 0 ||
         CPU_COUNT(&allowed) >= kMany;
}

}  // namespace

Options& options() {
  // Never destroyed: the compiler's thread may outlive `exit`.
  static Options& instance = *new Options{.tests_cards = HasManyProcessors()};
  return instance;
}

bool MayReuseCode() {
  const Options& o = options();
  return o.use_archived_code && o.use_inlining && o.use_speculation &&
         o.skipped_passes.empty() && o.limit == INT64_MAX &&
         !o.deoptimize_a_lot && !o.verify && o.barrier_counts_file.empty() &&
         !o.print_ir;
}

std::string FilterName(const Method* method) {
  return method->holder->ExternalName() +
         "::" + std::string(method->name->view());
}

void AddFlags(FlagTable& flags) {
  Options& o = options();
  flags.Add("BackgroundCompilation", &o.background,
            "Compile on a thread of its own, while the program runs on");
  flags.Add("CICompilerCount", &o.threads,
            "The most threads that compile; 0 is one for each three "
            "processors, up to 12");
  flags.Add("CompileThreshold", &o.call_threshold,
            "Calls before a method is compiled");
  flags.Add("ThoroughThreshold", &o.thorough_threshold,
            "Calls and iterations before quick code is replaced; 0 makes none");
  flags.Add("LoopThreshold", &o.loop_threshold,
            "Iterations before a running loop moves to compiled code");
  flags.Add(
      "TrapThreshold", &o.trap_threshold,
      "Deoptimisations before a method is compiled again; doubles each time");
  flags.Add("TuningDelay", &o.tuning_delay,
            "Milliseconds before thorough code is profiled and compiled again");
  flags.Add("ReservedCodeCacheSize", &o.code_cache_size,
            "The most memory for compiled code");
  flags.Add(
      "ArchiveCompiledCode", &o.use_archived_code,
      "Use the archive's compiled code, and keep this run's for the next");
  flags.Add("UseOnStackReplacement", &o.use_osr,
            "Compile loops while they run");
  flags.Add("Inline", &o.use_inlining,
            "Inline more than the methods that ask for it");
  flags.Add("Speculate", &o.use_speculation,
            "Leave out what the profile has not seen");
  flags.Add("UseCpuExtensions", &o.use_cpu_extensions,
            "Use instructions beyond x86-64-v2");
  flags.Add(
      "MaxVectorSize", &o.max_vector_size,
      "The most bytes in a vector of a loop or the Vector API: 32, 16 or 0");
  flags.Add("UseCondCardMark", &o.tests_cards,
            "Mark a card only if it is not dirty; on from 16 processors");
  flags.Add("SkipPasses", &o.skipped_passes,
            "Passes to leave out, separated by commas");
  AddDirectiveFlags(flags);
  flags.Add("CompileLimit", &o.limit,
            "Stop after this many compilations, to bisect a fault");
  flags.Add("DeoptimizeALot", &o.deoptimize_a_lot,
            "Deoptimise often and for no reason");
  flags.Add("VerifyIR", &o.verify, "Check the IR after each pass");
  flags.Add("BarrierCountsFile", &o.barrier_counts_file,
            "Append at exit what became of the barriers on loads");
  flags.Add("PrintCompilation", &o.print_compilation,
            "Print a line for each compilation");
  flags.Add("PrintDeoptimization", &o.print_deoptimization,
            "Print a line for each deoptimisation");
  flags.Add("TraceDeoptimization", &o.print_deoptimization, "The same");
  flags.Add("PrintIR", &o.print_ir, "Print the IR after each pass");
  flags.Add("PerfMap", &o.perf_map, "List compiled code in /tmp/perf-PID.map");
  flags.Add("DumpPerfMapAtExit", &o.perf_map, "The same");
  flags.Add("PerfMapInlining", &o.perf_map_inlining,
            "The same, with a name for the code of each inlined method");
}

}  // namespace tenon::vm::compiler
