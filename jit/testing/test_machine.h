// Makes code of text IR, and runs it on one thread with a small heap. No pass
// comes between, so the back end sees the very nodes of the text.

#ifndef TENON_JIT_TESTING_TEST_MACHINE_H_
#define TENON_JIT_TESTING_TEST_MACHINE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "jit/code/code_cache.h"
#include "jit/code/compiled_method.h"
#include "jit/code/frame_record.h"
#include "jit/testing/fake_layout.h"
#include "jit/testing/fake_runtime.h"

namespace tenon::jit {

// There is one at a time.
class TestMachine {
 public:
  // What every call of the runtime returns.
  static constexpr uint32_t kAnswer = 77;

  explicit TestMachine(uint32_t cpu_features = 0);
  ~TestMachine();

  // Lowers the graph, and keeps its blocks in their order.
  const InstalledCode& Compile(std::string_view text);
  // Values are bits, and the narrow ones are extended with zeros. A trap
  // returns at once.
  uint64_t Run(const InstalledCode& code,
               std::array<uint64_t, 6> arguments = {});

  // Returns a reference to an object that is only a header.
  uint32_t New(ClassHandle klass);
  uint64_t& WordOf(uint32_t object, uint32_t word = 0) {
    return heap_.at(object + word);
  }
  // A class's structure, which is filled in for the classes known by then.
  uint64_t AddressOf(ClassHandle klass);
  // Makes every probe of a table of supertypes end in a search.
  void CrowdSupertypes();

  // Of the latest run.
  struct RuntimeCall {
    Entry entry;
    uint64_t first;
    uint64_t second;
  };
  std::vector<RuntimeCall> calls;
  const Safepoint* trap = nullptr;
  // What the interpreter would get for a slot at that trap.
  uint64_t ValueOf(const InstalledCode& code, Source source) const;

  FakeRuntime runtime;
  FakeThread thread = {};
  std::array<FakeThread::Lock, 4> locks = {};  // The first is never used.

 private:
  static void NoteTrap(uintptr_t return_address, const uint64_t* frame,
                       const uint64_t* top);
  uint64_t Link(const Datum& datum);
  void FillClasses();

  const uint32_t cpu_features_;
  const std::unique_ptr<CodeCache> cache_;
  std::array<uint64_t, 256> heap_ = {};
  std::array<FakeClass, kMaxFakeClasses> classes_ = {};
  std::array<FakeClass*, kMaxFakeClasses> class_table_ = {};
  std::array<std::array<int32_t, kMaxFakeClasses>, kMaxFakeClasses> slots_ = {};
  size_t filled_classes_ = 0;
  std::vector<uint64_t> trap_words_;
};

}  // namespace tenon::jit

#endif  // TENON_JIT_TESTING_TEST_MACHINE_H_
