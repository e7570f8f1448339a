// The subject of a case in testdata/ is a method of jit/testing/Cases.java, and
// its output is the graph and its assumptions. Its input is any of these:
//
//   taken N, not_taken N   the counts of every conditional branch
//   saw CLASS N, others N  the receivers of every call and class test
//   threw, trapped TRAP    what has happened at every instruction
//   never_run METHOD, form METHOD, unresolved CLASS, initializing CLASS
//   enter BCI, quick, no_speculation, probes   the request
//
// Then may come what probes have counted:
//
//   probed METHOD          in whose code; this begins at that method itself
//   within BCI METHOD      goes on into what that instruction inlined
//   edge BCI BCI N, class BCI CLASS N, nulls BCI N   the counts there

#include "jit/frontend/frontend.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "jit/context_profile.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/graph.h"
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

void ReadCounts(std::istream& in, FakeRuntime& runtime) {
  ContextProfile& profile = runtime.context_profile;
  auto context = ContextProfile::Context::kRoot;
  for (std::string word = "probed"; in; in >> word) {
    if (word == "probed") {
      runtime.probed_method = runtime.MethodNamed(Next(in));
      context = ContextProfile::Context::kRoot;
      continue;
    }
    const auto bci = Next<uint32_t>(in);
    if (word == "within") {
      context = profile.Enter(context, bci, runtime.MethodNamed(Next(in)));
    } else if (word == "edge") {
      uint32_t& counter = profile.EdgeCounter(context, bci, Next<uint32_t>(in));
      counter = Next<uint32_t>(in);
    } else if (word == "class") {
      const auto index = static_cast<uint32_t>(runtime.ClassNamed(Next(in)));
      for (int left = Next<int>(in); left > 0; --left) {
        profile.ClassCounter(context, bci).Note(index);
      }
    } else if (word == "nulls") {
      profile.ClassCounter(context, bci).nulls = Next<uint32_t>(in);
    } else {
      ADD_FAILURE() << "unknown word " << word;
    }
  }
}

void ReadSetting(std::istream& in, const std::string& word,
                 FakeRuntime& runtime, Request& request) {
  if (word == "taken") {
    runtime.profile.taken = Next<int>(in);
  } else if (word == "not_taken") {
    runtime.profile.not_taken = Next<int>(in);
  } else if (word == "saw") {
    *std::ranges::find(runtime.receivers.seen, 0U,
                       &ReceiverProfile::Seen::count) = {
        runtime.ClassNamed(Next(in)), Next<uint32_t>(in)};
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
  } else if (word == "form") {
    runtime.forms.insert(runtime.MethodNamed(Next(in)));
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
  } else if (word == "probes") {
    request.probes = &runtime.context_profile;
  } else if (word == "probed") {
    ReadCounts(in, runtime);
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

// Their addresses differ from run to run, so they are numbered as they come.
void NameCounters(Graph& graph, std::string& text) {
  int count = 0;
  ForEachNode(graph, [&](const Node* node) {
    if (!node->Is(Op::kLoad) && !node->Is(Op::kCallLeaf)) return;
    if (!node->inputs[0]->IsConstant()) return;
    const std::string address = std::to_string(node->inputs[0]->imm) + 'L';
    const std::string name = "counter#" + std::to_string(count++);
    for (size_t at = 0; (at = text.find(address, at)) != std::string::npos;) {
      text.replace(at, address.size(), name);
    }
  });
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
  if (request.probes != nullptr) NameCounters(graph, text);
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
TEST(Frontend, ProfilesByContext) { CheckFile("contexts.ir"); }

TEST(Frontend, AColdMethodHandleGivesWayOnlyWhenAHotCallLacksRoom) {
  const auto inlines_cold = [](const std::string& more) {
    return Translate("Cases.coldThenHot",
                     "probes taken 1 not_taken 250 form Cases.sign" + more)
               .find("inlined: Cases.sign") != std::string::npos;
  };
  EXPECT_TRUE(inlines_cold(""));
  EXPECT_FALSE(inlines_cold(" form Cases.boundless"));
}

}  // namespace
}  // namespace tenon::jit
