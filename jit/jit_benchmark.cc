// How the time to optimise a method grows with its size. The argument is the
// number of loops that it has, one after another.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/check.h"
#include "benchmark/benchmark.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/passes/passes.h"

namespace tenon::jit {
namespace {

// for (i = 0; i < n; i++) array[i] = n * n + array[i] / 7;
// $ stands for the loop's number, and @ for that of the next.
constexpr char kLoop[] = R"(
  loop_entry [ method#1 2 execute v0 v1 0 ]
  goto -> b$1
b$1: *10 <- b$0 b$2
  v$0 = int phi 0 v$6
  if lt v$0 v1 -> b$2 b@0
b$2: *9 <- b$1
  guard ne v0 null #check [ method#1 9 execute v0 v1 v$0 ]
  v$1 = int array_length v0
  guard ult v$0 v$1 #check [ method#1 9 execute v0 v1 v$0 ]
  v$2 = int mul v1 v1
  v$3 = int load int v0 v$0 #12 +element
  v$4 = int div v$3 7
  v$5 = int add v$2 v$4
  store int v0 v$0 v$5 #12 +element
  v$6 = int add v$0 1
  goto -> b$1
b@0: <- b$1)";

std::string MethodWith(int64_t loops) {
  std::string text = "b10:\n v0 = ref parameter #0\n v1 = int parameter #1";
  for (int64_t loop = 1; loop <= loops; ++loop) {
    for (const char letter : std::string_view(kLoop)) {
      text += letter == '$'   ? std::to_string(loop)
              : letter == '@' ? std::to_string(loop + 1)
                              : std::string(1, letter);
    }
  }
  return text + "\n return\n";
}

void Optimize(benchmark::State& state) {
  const std::string text = MethodWith(state.range(0));
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    Graph graph;
    const std::string error = ParseGraph(text, graph);
    if (!error.empty()) Fatal("%s", error.c_str());
    state.ResumeTiming();
    AnalyzeControlFlow(graph);
    for (const Pass& pass : Pipeline()) pass.run(graph);
    LayOutBlocks(graph);
    state.PauseTiming();
    TENON_CHECK(VerifyGraph(graph).empty());
    state.ResumeTiming();
  }
}
BENCHMARK(Optimize)->ArgName("loops")->Arg(1)->Arg(10)->Arg(100);

}  // namespace
}  // namespace tenon::jit
