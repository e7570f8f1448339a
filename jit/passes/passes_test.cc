// The subject of a case in testdata/ is a pass, its input a graph, and its
// output the graph that the pass should leave.

#include "jit/passes/passes.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/testing/case_files.h"
#include "jit/testing/fake_runtime.h"

namespace tenon::jit {
namespace {

void Apply(std::string_view name, Graph& graph) {
  if (name == "layout") {
    LayOutBlocks(graph);
  } else if (const auto pass = std::ranges::find(Pipeline(), name, &Pass::name);
             pass != Pipeline().end()) {
    pass->run(graph);
  } else {
    ADD_FAILURE() << "no pass is called " << name;
  }
  EXPECT_EQ(VerifyGraph(graph), "");
}

std::string RunPass(std::string_view name, std::string_view text) {
  Graph graph({.vector_size = kVectorSize});
  if (!ReadGraph(text, graph)) return "";
  Apply(name, graph);
  return PrintGraph(graph);
}

// The text names classes of jit/testing/Cases.java.
std::string RunPassWithClasses(std::string_view name, std::string_view text) {
  FakeRuntime runtime;
  Graph graph({.classes = &runtime});
  if (!ReadGraph(runtime.WithHandles(text), graph)) return "";
  Apply(name, graph);
  return PrintGraph(graph, &runtime);
}

void CheckFile(const std::string& name) {
  CheckCases("jit/passes/testdata/" + name, RunPass);
}

TEST(Passes, NumberValues) { CheckFile("values.ir"); }
TEST(Passes, SimplifyBranches) { CheckFile("branches.ir"); }
TEST(Passes, ThreadJumps) { CheckFile("threading.ir"); }
TEST(Passes, ReshapeLoops) { CheckFile("counters.ir"); }
TEST(Passes, RemoveVectorBoxes) { CheckFile("vector_boxes.ir"); }
TEST(Passes, OptimizeLoops) { CheckFile("loops.ir"); }
TEST(Passes, ReplaceObjects) { CheckFile("escapes.ir"); }
TEST(Passes, VectorizeLoops) { CheckFile("vectors.ir"); }
TEST(Passes, UnrollLoops) { CheckFile("unrolling.ir"); }
TEST(Passes, BarrierRules) { CheckFile("barriers.ir"); }
TEST(Passes, HeedOrderings) { CheckFile("orderings.ir"); }
TEST(Passes, SaveOnLocks) { CheckFile("locks.ir"); }
TEST(Passes, SmallPasses) { CheckFile("small_passes.ir"); }
TEST(Passes, RelateClasses) {
  CheckCases("jit/passes/testdata/class_facts.ir", RunPassWithClasses);
}

std::string ProblemIn(std::string_view text) {
  Graph graph;
  std::string error = ParseGraph(text, graph);
  if (!error.empty()) return error;
  AnalyzeControlFlow(graph);
  return VerifyGraph(graph);
}

TEST(Text, SaysWhatIsWrong) {
  EXPECT_EQ(ProblemIn("b0:\n frobnicate"), "line 2: unknown word 'frobnicate'");
  EXPECT_EQ(ProblemIn("b0:\n return 1x"), "line 2: bad number '1x'");
  EXPECT_EQ(ProblemIn("b0:\n return v3"), "line 2: no definition of 'v3'");
  EXPECT_EQ(ProblemIn("b0:\n goto -> b1"), "line 2: no definition of 'b1'");
}

TEST(Verifier, FindsBrokenInvariants) {
  EXPECT_EQ(ProblemIn("b0:\n fence"), "b0: no terminator");
  EXPECT_EQ(ProblemIn("b0:\n poll\n return"), "b0: poll lacks a state");
  EXPECT_EQ(ProblemIn("b0:\n v0 = int add 1 2L\n return"),
            "b0: add has wrong inputs");
  EXPECT_EQ(ProblemIn("b0:\n v0 = int neg v1\n v1 = int neg 1\n return"),
            "b0: neg uses a value that does not dominate it");
  EXPECT_EQ(ProblemIn("b0:\n store int acquire 8L 0 1\n return"),
            "b0: store has a wrong ordering");
  EXPECT_EQ(ProblemIn("b0:\n if eq 1 2 -> b1 b2\nb1: <- b0\n goto -> b2\nb2: "
                      "<- b0 b1\n return"),
            "b0: critical edge");
}

}  // namespace
}  // namespace tenon::jit
