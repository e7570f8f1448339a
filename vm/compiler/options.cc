#include "vm/compiler/options.h"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>

#include "base/flag_table.h"
#include "vm/compiler/compiler.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {
namespace {

bool MatchesAny(std::string_view patterns, const std::string& name) {
  return std::ranges::any_of(
      patterns | std::views::split(','), [&](auto pattern) {
        return fnmatch(std::string(pattern.begin(), pattern.end()).c_str(),
                       name.c_str(), 0) == 0;
      });
}

}  // namespace

Options& options() {
  // Never destroyed: the compiler's thread may outlive `exit`.
  static Options& instance = *new Options;
  return instance;
}

bool MayReuseCode() {
  const Options& o = options();
  return o.use_archived_code && o.use_inlining && o.use_speculation &&
         o.skipped_passes.empty() && o.only.empty() && o.excluded.empty() &&
         o.limit == INT64_MAX && !o.deoptimize_a_lot && !o.verify &&
         o.barrier_counts_file.empty() && !o.print_ir;
}

std::string FilterName(const Method* method) {
  return method->holder->ExternalName() +
         "::" + std::string(method->name->view());
}

bool IsExcluded(const Method* method) {
  const Options& o = options();
  if (o.only.empty() && o.excluded.empty()) return false;
  const std::string name = FilterName(method);
  return (!o.only.empty() && !MatchesAny(o.only, name)) ||
         MatchesAny(o.excluded, name);
}

void AddFlags(FlagTable& flags) {
  Options& o = options();
  flags.Add("BackgroundCompilation", &o.background,
            "Compile on a thread of its own, while the program runs on");
  flags.Add("CompileThreshold", &o.call_threshold,
            "Calls before a method is compiled");
  flags.Add("ThoroughThreshold", &o.thorough_threshold,
            "Calls and iterations before quick code is replaced; 0 makes none");
  flags.Add("LoopThreshold", &o.loop_threshold,
            "Iterations before a running loop moves to compiled code");
  flags.Add(
      "TrapThreshold", &o.trap_threshold,
      "Deoptimisations before a method is compiled again; doubles each time");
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
  flags.Add("SkipPasses", &o.skipped_passes,
            "Passes to leave out, separated by commas");
  flags.Add("CompileOnly", &o.only,
            "Compile and inline only these, as in java.util.*::get,Main::*");
  flags.Add("CompileExclude", &o.excluded, "Neither compile nor inline these");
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
  flags.Add("PrintIR", &o.print_ir, "Print the IR after each pass");
  flags.Add("PerfMap", &o.perf_map, "List compiled code in /tmp/perf-PID.map");
}

}  // namespace tenon::vm::compiler
