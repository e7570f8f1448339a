#include "jit/testing/case_files.h"

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"

namespace tenon::jit {

void CheckCases(const std::string& path, CaseRunner run) {
  std::ifstream in(path);
  const std::string text(std::istreambuf_iterator<char>(in), {});
  ASSERT_NE(text, "");
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  const bool updates =
      workspace != nullptr && testing::internal::GetArgvs().back() == "update";
  std::string updated;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view whole = rest.substr(0, rest.find("=== ", 1));
    rest.remove_prefix(whole.size());
    const std::string_view question = whole.substr(0, whole.find("---\n"));
    const std::string_view heading = question.substr(0, question.find('\n'));
    SCOPED_TRACE(std::string(heading));
    const std::string actual = std::string(question) + "---\n" +
                               run(heading.substr(4, heading.find(':') - 4),
                                   question.substr(heading.size()));
    if (!updates) EXPECT_EQ(actual, whole);
    updated += actual;
  }
  if (updates) std::ofstream(std::string(workspace) + '/' + path) << updated;
}

bool ReadGraph(std::string_view text, Graph& graph) {
  std::string problem = ParseGraph(text, graph);
  if (problem.empty()) {
    AnalyzeControlFlow(graph);
    problem = VerifyGraph(graph);
  }
  EXPECT_EQ(problem, "") << text;
  return problem.empty();
}

}  // namespace tenon::jit
