// The cases in testdata/ show what lowering writes. The other tests run it.

#include "jit/lowering/lowering.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "heap/header.h"
#include "jit/ir/graph.h"
#include "jit/ir/text.h"
#include "jit/ir/verifier.h"
#include "jit/testing/case_files.h"
#include "jit/testing/fake_runtime.h"
#include "jit/testing/test_machine.h"

namespace tenon::jit {
namespace {

using heap::Header;

std::string LowerText(std::string_view /*subject*/, std::string_view text) {
  FakeRuntime runtime;
  Graph graph({.classes = &runtime});
  if (!ReadGraph(runtime.WithHandles(text), graph)) return "";
  Lower(runtime, graph);
  EXPECT_EQ(VerifyGraph(graph), "");
  ForEachNode(graph, [](const Node* node) {
    EXPECT_FALSE(IsAbstract(node->op));
    EXPECT_FALSE(node->Has(kTests) && IsClassTest(node->condition));
  });
  return PrintGraph(graph, &runtime);
}

TEST(Lowering, WritesClassTests) {
  CheckCases("jit/lowering/testdata/class_tests.ir", LowerText);
}
TEST(Lowering, WritesAllocationCallsAndLocks) {
  CheckCases("jit/lowering/testdata/objects.ir", LowerText);
}

const char kState[] = " [ method#Cases.count 0 execute ]\n";

// Graphs that test v0, and give 1 if `test` holds. Otherwise they give 0 or
// trap.
std::vector<std::string> FormsOf(const std::string& test, bool is_non_null) {
  const std::string start = std::string("b0:\n v0 = ref parameter #0") +
                            (is_non_null ? " +non_null" : "") +
                            "\n v1 = long parameter #1\n";
  return {start + " guard " + test + " #check" + kState + " return 1",
          start + " v2 = int select " + test + " 1 0\n return v2",
          start + " if " + test +
              " -> b1 b2\nb1: <- b0\n return 1\nb2: <- b0\n return 0"};
}

class ClassTests : public testing::Test {
 protected:
  ClassTests() {
    for (const char* name :
         {"Object", "Shape", "Polygon", "Square", "Tile", "Circle", "[I",
          "Object[]", "Shape[]", "Polygon[]", "Tile[]", "Circle[]"}) {
      classes_.push_back(machine_.runtime.ClassNamed(name));
    }
    objects_.emplace_back(ClassHandle::kNone, 0);
    for (const ClassHandle klass : classes_) {
      objects_.emplace_back(klass, machine_.New(klass));
    }
  }

  void Check(const std::string& kind, ClassHandle wanted,
             const std::string& operand, bool is_negated, bool is_non_null) {
    const std::string test =
        (is_negated ? "not_" : "") + kind + " v0 " + operand;
    for (const std::string& text : FormsOf(test, is_non_null)) {
      const InstalledCode& code = machine_.Compile(text);
      for (const auto& [klass, object] : objects_) {
        if (object == 0 && (is_non_null || kind == "has_class")) continue;
        const bool passes = object == 0 ? kind == "castable"
                            : kind == "has_class"
                                ? klass == wanted
                                : machine_.runtime.IsSubtype(klass, wanted);
        const uint64_t result =
            machine_.Run(code, {object, machine_.AddressOf(wanted)});
        ASSERT_EQ(machine_.trap == nullptr && result == 1, passes != is_negated)
            << text << "\nfor "
            << (object == 0 ? "null" : machine_.runtime.NameOf(klass))
            << " and " << machine_.runtime.NameOf(wanted);
      }
    }
  }

  void CheckAll() {
    for (const ClassHandle wanted : classes_) {
      const std::string constant = "class#" + machine_.runtime.NameOf(wanted);
      for (const bool is_negated : {false, true}) {
        Check("has_class", wanted, constant, is_negated, false);
        for (const char* kind : {"instance", "castable"}) {
          for (const bool is_non_null : {false, true}) {
            Check(kind, wanted, constant, is_negated, is_non_null);
            Check(kind, wanted, "v1", is_negated, is_non_null);
          }
        }
      }
    }
  }

  TestMachine machine_;
  std::vector<ClassHandle> classes_;
  std::vector<std::pair<ClassHandle, uint32_t>> objects_;
};

TEST_F(ClassTests, AgreeWithTheHierarchyInEveryForm) { CheckAll(); }

TEST_F(ClassTests, SearchWhereASlotIsCrowded) {
  machine_.CrowdSupertypes();
  CheckAll();
}

TEST(Lowering, AllocatesToTheEndOfTheBufferAndThenCalls) {
  TestMachine machine;
  const ClassHandle circle = machine.runtime.ClassNamed("Circle");
  const InstalledCode& code =
      machine.Compile(std::string("b0:\n v0 = ref new class#Circle #16") +
                      kState + " return v0");
  machine.thread.mutator.top = 80;
  machine.thread.mutator.end = 96;
  EXPECT_EQ(machine.Run(code), 10);
  EXPECT_EQ(machine.WordOf(10),
            Header::OfClass(static_cast<uint32_t>(circle)).bits());
  EXPECT_EQ(machine.Run(code), TestMachine::kAnswer);
  EXPECT_EQ(machine.thread.mutator.top, 96);
  ASSERT_EQ(machine.calls.size(), 1);
  EXPECT_EQ(machine.calls[0].entry, Entry::kNewInstance);
  EXPECT_EQ(machine.calls[0].first, machine.AddressOf(circle));
}

TEST(Lowering, RoundsArraysUpToWords) {
  struct Row {
    std::string kind;
    uint32_t length;
    uint64_t size;
  };
  TestMachine machine;
  for (const auto& [kind, length, size] :
       {Row{"byte class#[B", 0, 16}, Row{"byte class#[B", 4, 16},
        Row{"byte class#[B", 5, 24}, Row{"char class#[C", 7, 32},
        Row{"ref class#Object[]", 3, 24}, Row{"long class#[J", 1, 24}}) {
    for (const std::string& operand :
         {std::string("v0"), std::to_string(length)}) {
      std::string text = "b0:\n v0 = int parameter #0\n v1 = ref new_array ";
      text.append(kind).append(" ").append(operand).append(kState).append(
          " return v1");
      SCOPED_TRACE(text);
      const InstalledCode& code = machine.Compile(text);
      const uint64_t before = machine.thread.mutator.top;
      EXPECT_EQ(machine.WordOf(machine.Run(code, {length}), 1), length);
      EXPECT_EQ(machine.thread.mutator.top - before, size);
      if (operand != "v0") continue;
      // The size of the longest array does not wrap around.
      EXPECT_EQ(machine.Run(code, {INT32_MAX}), TestMachine::kAnswer);
      EXPECT_EQ(machine.calls.at(0).second, INT32_MAX);
    }
  }
}

class Locks : public testing::Test {
 protected:
  bool IsLocked() { return Header(machine_.WordOf(object_)).is_locked(); }
  int64_t Depth() { return machine_.thread.lock_top - &machine_.locks[1]; }

  TestMachine machine_;
  const uint32_t object_ = machine_.New(machine_.runtime.ClassNamed("Circle"));
  const InstalledCode& enter_ = machine_.Compile(
      std::string("b0:\n v0 = ref parameter #0\n monitor_enter v0") + kState +
      " return");
  const InstalledCode& exit_ =
      machine_.Compile("b0:\n v0 = ref newest_lock\n monitor_exit\n return v0");
};

TEST_F(Locks, NestUntilTheStackIsFull) {
  for (int depth = 1; depth <= 3; ++depth) {
    machine_.Run(enter_, {object_});
    EXPECT_TRUE(machine_.calls.empty());
    EXPECT_EQ(Depth(), depth);
  }
  machine_.Run(enter_, {object_});
  EXPECT_EQ(machine_.calls.at(0).entry, Entry::kMonitorEnter);
  for (int depth = 2; depth >= 0; --depth) {
    EXPECT_TRUE(IsLocked());
    EXPECT_EQ(machine_.Run(exit_), object_);
    EXPECT_TRUE(machine_.calls.empty());
    EXPECT_EQ(Depth(), depth);
  }
  EXPECT_FALSE(IsLocked());
}

TEST_F(Locks, LeaveAnothersLockToTheRuntime) {
  machine_.WordOf(object_) |= Header::kLocked;
  machine_.Run(enter_, {object_});
  EXPECT_EQ(machine_.calls.at(0).entry, Entry::kMonitorEnter);
  EXPECT_EQ(machine_.calls.at(0).first, object_);
  EXPECT_EQ(Depth(), 0);
}

TEST_F(Locks, WakeAContender) {
  machine_.Run(enter_, {object_});
  machine_.WordOf(object_) |= Header::kContended;
  machine_.Run(exit_);
  EXPECT_FALSE(IsLocked());
  EXPECT_EQ(machine_.calls.at(0).entry, Entry::kWakeContender);
  EXPECT_EQ(machine_.calls.at(0).first, object_);
}

}  // namespace
}  // namespace tenon::jit
