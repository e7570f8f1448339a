// Files of cases. A case is a line `=== SUBJECT: what it shows`, an input, a
// line `---`, and the expected output. To rewrite the expectations:
// ./dev bazel run //jit:jit_test -- update

#ifndef TENON_JIT_TESTING_CASE_FILES_H_
#define TENON_JIT_TESTING_CASE_FILES_H_

#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace tenon::jit {

using CaseRunner = std::string (*)(std::string_view subject,
                                   std::string_view input);

// `path` is from the root of the workspace.
void CheckCases(const std::string& path, CaseRunner run);

// Fills an empty graph and analyses it. Fails the test, and returns false,
// unless the text is sound IR.
bool ReadGraph(std::string_view text, Graph& graph);

}  // namespace tenon::jit

#endif  // TENON_JIT_TESTING_CASE_FILES_H_
