#include "jit/compiler.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <string_view>

#include "barriers/emitter.h"
#include "base/check.h"
#include "jit/backend/backend.h"
#include "jit/code/compiled_method.h"
#include "jit/frontend/frontend.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/lowering/lowering.h"
#include "jit/passes/barriers.h"
#include "jit/passes/passes.h"
#include "jit/x64/target.h"

namespace tenon::jit {
namespace {

void Inspect(Graph& graph, const Options& options, std::string_view step) {
  if (options.barrier_counts != nullptr) {
    options.barrier_counts->Record(step, graph);
  }
  if (options.dump != nullptr) {
    *options.dump += "; after " + std::string(step) + '\n' +
                     PrintGraph(graph, options.names);
  }
  if (!options.verify) return;
  if (const std::string problem = VerifyGraph(graph); !problem.empty()) {
    Fatal("broken IR after %s: %s\n%s", std::string(step).c_str(),
          problem.c_str(), PrintGraph(graph, options.names).c_str());
  }
}

}  // namespace

bool ListContains(std::string_view list, std::string_view word) {
  return std::ranges::any_of(list | std::views::split(','), [&](auto item) {
    return std::ranges::equal(item, word);
  });
}

uint32_t CpuFeatures(bool use_cpu_extensions, int64_t max_vector_size) {
  static const uint32_t detected = x64::DetectCpuFeatures();
  return use_cpu_extensions ? x64::WithVectorsUpTo(max_vector_size, detected)
                            : 0;
}

Capabilities CapabilitiesOf(bool use_cpu_extensions, int64_t max_vector_size) {
  return x64::CapabilitiesWith(
      CpuFeatures(use_cpu_extensions, max_vector_size));
}

const char* Compile(Runtime& runtime, const barriers::Emitter& barriers,
                    const Request& request, const Options& options,
                    CompiledMethod& result) {
  const x64::Target target(barriers, CpuFeatures(options.use_cpu_extensions,
                                                 options.max_vector_size));
  const Capabilities machine = target.capabilities();
  Graph graph({.classes = &runtime,
               .vector_size = machine.vector_size,
               .has_wide_references = runtime.layout().has_wide_references});
  if (const char* refusal =
          BuildGraph(runtime, request, machine, graph, result.assumptions)) {
    return refusal;
  }
  AnalyzeControlFlow(graph);
  Inspect(graph, options, "translation");
  int given = request.budget.is_quick ? 0 : Pass::kThoroughBudget;
  if (std::ranges::any_of(graph.blocks(), &Block::IsLoopHeader)) {
    given |= Pass::kLoops;
  }
  for (const Pass& pass : Pipeline()) {
    if ((pass.needs & ~given) != 0) continue;
    if (&pass != Pipeline().data() &&
        ListContains(options.skipped_passes, pass.name)) {
      continue;
    }
    pass.run(graph);
    Inspect(graph, options, pass.name);
  }
  Lower(runtime, graph);
  Inspect(graph, options, "lowering");
  LayOutBlocks(graph);
  Inspect(graph, options, "layout");

  result.assumptions.push_back(
      {.kind = Assumption::Kind::kCpuFeatures, .value = target.cpu_features()});
  return GenerateCode(target, runtime.layout(), request, graph, result);
}

}  // namespace tenon::jit
