// Runs the cases in testdata/. A case is a line `=== PASS: what it shows`, a
// graph, a line `---`, and the graph that the pass should leave. To rewrite the
// expectations: ./dev bazel run //jit:jit_test -- update

#include "jit/passes/passes.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"

namespace tenon::jit {
namespace {

std::string RunPass(std::string_view name, std::string_view text) {
  Graph graph({.has_vectors = true});
  if (const std::string error = ParseGraph(text, graph); !error.empty()) {
    ADD_FAILURE() << error;
    return "";
  }
  AnalyzeControlFlow(graph);
  EXPECT_EQ(VerifyGraph(graph), "");
  if (name == "layout") {
    LayOutBlocks(graph);
  } else if (const auto pass = std::ranges::find(Pipeline(), name, &Pass::name);
             pass != Pipeline().end()) {
    pass->run(graph);
  } else {
    ADD_FAILURE() << "no pass is called " << name;
  }
  EXPECT_EQ(VerifyGraph(graph), "");
  return PrintGraph(graph);
}

// The file as it should be.
std::string RunCases(std::string_view file) {
  std::string result;
  while (!file.empty()) {
    const std::string_view whole = file.substr(0, file.find("=== ", 1));
    file.remove_prefix(whole.size());
    const std::string_view question = whole.substr(0, whole.find("---\n"));
    const std::string_view heading = question.substr(0, question.find('\n'));
    SCOPED_TRACE(std::string(heading));
    result += std::string(question) + "---\n" +
              RunPass(heading.substr(4, heading.find(':') - 4),
                      question.substr(heading.size()));
  }
  return result;
}

void CheckFile(const char* name) {
  const std::string path = std::string("jit/passes/testdata/") + name;
  std::ifstream in(path);
  const std::string text(std::istreambuf_iterator<char>(in), {});
  ASSERT_NE(text, "");
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (workspace != nullptr &&
      testing::internal::GetArgvs().back() == "update") {
    std::ofstream(std::string(workspace) + '/' + path) << RunCases(text);
  } else {
    EXPECT_EQ(RunCases(text), text);
  }
}

TEST(Passes, NumberValues) { CheckFile("values.ir"); }
TEST(Passes, SimplifyBranches) { CheckFile("branches.ir"); }
TEST(Passes, OptimizeLoops) { CheckFile("loops.ir"); }
TEST(Passes, ReplaceObjects) { CheckFile("escapes.ir"); }
TEST(Passes, VectorizeLoops) { CheckFile("vectors.ir"); }
TEST(Passes, UnrollLoops) { CheckFile("unrolling.ir"); }
TEST(Passes, BarrierRules) { CheckFile("barriers.ir"); }
TEST(Passes, HeedOrderings) { CheckFile("orderings.ir"); }
TEST(Passes, SmallPasses) { CheckFile("small_passes.ir"); }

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
