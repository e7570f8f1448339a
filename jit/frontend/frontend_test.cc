// The subject of a case in testdata/ is a method of jit/testing/Cases.java, and
// its output is the graph and its assumptions. Its input is any of these:
//
//   taken N, not_taken N   the counts of every conditional branch
//   saw CLASS N, others N  the receivers of every call and class test
//   threw, trapped TRAP    what has happened at every instruction
//   never_run METHOD, unresolved CLASS, initializing CLASS
//   enter BCI, quick, no_speculation   the request

#include "jit/frontend/frontend.h"

#include <algorithm>
#include <cstdint>
#include <istream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/ir/words.h"
#include "jit/testing/case_files.h"
#include "jit/testing/fake_runtime.h"

namespace tenon::jit {
namespace {

template <typename T = std::string>
T Next(std::istream& in) {
  T value{};
  EXPECT_TRUE(in >> value);
  return value;
}

void ReadSetting(std::istream& in, const std::string& word,
                 FakeRuntime& runtime, Request& request) {
  if (word == "taken") {
    runtime.profile.taken = Next<int>(in);
  } else if (word == "not_taken") {
    runtime.profile.not_taken = Next<int>(in);
  } else if (word == "saw") {
    const int i = runtime.receivers.counts[0] == 0 ? 0 : 1;
    runtime.receivers.classes[i] = runtime.ClassNamed(Next(in));
    runtime.receivers.counts[i] = Next<uint32_t>(in);
  } else if (word == "others") {
    runtime.receivers.others = Next<uint32_t>(in);
  } else if (word == "threw") {
    runtime.profile.threw = true;
  } else if (word == "trapped") {
    const auto* trap = std::ranges::find(words::kTraps, Next(in));
    ASSERT_NE(trap, std::end(words::kTraps));
    runtime.profile.traps |= 1 << (trap - words::kTraps);
  } else if (word == "never_run") {
    runtime.never_run.insert(runtime.MethodNamed(Next(in)));
  } else if (word == "unresolved") {
    runtime.unresolved.insert(runtime.ClassNamed(Next(in)));
  } else if (word == "initializing") {
    runtime.initializing.insert(runtime.ClassNamed(Next(in)));
  } else if (word == "enter") {
    request.loop_entry = {.bci = Next<uint16_t>(in)};
  } else if (word == "quick") {
    request.budget = kQuickBudget;
  } else if (word == "no_speculation") {
    request.speculate = false;
  } else {
    ADD_FAILURE() << "unknown word " << word;
  }
}

std::string TextOf(const Assumption& assumption, FakeRuntime& runtime) {
  switch (assumption.kind) {
    case Assumption::Kind::kNotOverridden:
      return "not overridden: " +
             runtime.NameOf(MethodHandle{assumption.subject});
    case Assumption::Kind::kInlined:
      return "inlined: " + runtime.NameOf(MethodHandle{assumption.subject});
    case Assumption::Kind::kInitialized:
      return "initialized: " + runtime.NameOf(ClassHandle{assumption.subject});
    default:
      return "assumption " + std::to_string(static_cast<int>(assumption.kind));
  }
}

std::string Translate(std::string_view method, std::string_view settings) {
  FakeRuntime runtime;
  Request request = {.method = runtime.MethodNamed(method)};
  std::istringstream in{std::string(settings)};
  for (std::string word; in >> word;) ReadSetting(in, word, runtime, request);
  Graph graph({.classes = &runtime});
  std::vector<Assumption> assumptions;
  if (const char* why = BuildGraph(runtime, request, {}, graph, assumptions)) {
    return "; refused: " + std::string(why) + '\n';
  }
  AnalyzeControlFlow(graph);
  EXPECT_EQ(VerifyGraph(graph), "");
  std::string text = PrintGraph(graph, &runtime);
  for (const Assumption& assumption : assumptions) {
    text += "; " + TextOf(assumption, runtime) + '\n';
  }
  return text;
}

void CheckFile(const std::string& name) {
  CheckCases("jit/frontend/testdata/" + name, Translate);
}

TEST(Frontend, TranslatesValuesAndObjects) { CheckFile("values.ir"); }
TEST(Frontend, TranslatesControl) { CheckFile("control.ir"); }
TEST(Frontend, TranslatesCalls) { CheckFile("calls.ir"); }

}  // namespace
}  // namespace tenon::jit
