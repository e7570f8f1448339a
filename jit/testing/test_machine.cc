#include "jit/testing/test_machine.h"

#include <cstddef>
#include <iterator>
#include <utility>

#include "barriers/emitter.h"
#include "base/check.h"
#include "heap/header.h"
#include "jit/backend/backend.h"
#include "jit/ir/graph.h"
#include "jit/ir/verifier.h"
#include "jit/lowering/lowering.h"
#include "jit/testing/case_files.h"
#include "jit/x64/target.h"

namespace tenon::jit {
namespace {

TestMachine* current = nullptr;
// Where `Deoptimize` finds `NoteTrap`.
constexpr size_t kTrapHandlerSlot = 15;

[[gnu::naked]] uint64_t Enter(uintptr_t /*entry*/,
                              const uint64_t* /*arguments*/,
                              FakeThread* /*thread*/, uint64_t* /*heap*/) {
  asm(R"(.irp r, rbx, r12, r13, r14, r15; push %\r; .endr
         mov %rdi, %rax; mov %rsi, %rbx; mov %rdx, %r15; mov %rcx, %r12
         mov (%rbx), %rdi; mov 8(%rbx), %rsi; mov 16(%rbx), %rdx
         mov 24(%rbx), %rcx; mov 32(%rbx), %r8; mov 40(%rbx), %r9
         call *%rax
         .irp r, r15, r14, r13, r12, rbx; pop %\r; .endr
         ret)");
}

// It spoils the registers that C would keep, as the real one may.
[[gnu::naked]] void ExitCall() {
  asm(R"(push %rbp; mov %rsp, %rbp; and $-16, %rsp
         mov %r15, %rdi; call *%rax
         .irp r, rbx, r13, r14; mov $-1, %\r; .endr
         leave; ret)");
}

// The registers become the words that follow the frame's own.
[[gnu::naked]] void Deoptimize() {
  asm(R"(pop %%r11
         .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
         push %%\r
         .endr
         .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
         movq %%xmm\n, %%rax; push %%rax
         .endr
         mov %%r11, %%rdi; mov %%rbp, %%rsi; mov %%rsp, %%rdx
         and $-16, %%rsp; call *%c0(%%r15)
         leave; ret)"
      :
      : "i"(offsetof(FakeThread, arguments) +
            kTrapHandlerSlot * sizeof(uint64_t)));
}

[[gnu::naked]] void IsSubtype() {
  asm("mov %c0(%%rax), %%r11; test %%r11, %c1(%%r10); ret"
      :
      : "i"(offsetof(FakeClass, bits_of_non_supertypes)),
        "i"(offsetof(FakeClass, bit)));
}

[[gnu::naked]] void HasLockedLately() {
  asm("mov %c0(%%r15), %%r11; cmp %%rax, -16(%%r11); ret"
      :
      : "i"(offsetof(FakeThread, lock_top)));
}

template <Entry kEntry>
uint64_t NoteCall(FakeThread* /*thread*/, uint64_t first, uint64_t second) {
  current->calls.push_back({kEntry, first, second});
  return TestMachine::kAnswer;
}

template <typename T>
uint64_t BitsOf(T* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

uint64_t AddressOfEntry(Entry entry) {
  using enum Entry;
  static constexpr uint64_t (*kRecorders[])(FakeThread*, uint64_t, uint64_t) = {
#define TENON_JIT_ENTRY(name) NoteCall<k##name>,
      TENON_JIT_ENTRIES(TENON_JIT_ENTRY)
#undef TENON_JIT_ENTRY
  };
  if (entry == kExitCall) return BitsOf(ExitCall);
  if (entry == kDeoptimize) return BitsOf(Deoptimize);
  if (entry == kIsSubtype) return BitsOf(IsSubtype);
  if (entry == kHasLockedLately) return BitsOf(HasLockedLately);
  return BitsOf(kRecorders[static_cast<size_t>(entry)]);
}

}  // namespace

TestMachine::TestMachine(uint32_t cpu_features)
    : cpu_features_(cpu_features), cache_(CodeCache::Create(Bytes(8 << 20))) {
  TENON_CHECK(cache_ != nullptr && std::exchange(current, this) == nullptr);
  thread.mutator.top = heap::kWordSize;
  thread.mutator.end = sizeof(heap_);
  thread.class_table = class_table_.data();
  thread.lock_top = &locks[1];
  thread.lock_end = locks.data() + locks.size();
  thread.arguments[kTrapHandlerSlot] = BitsOf(NoteTrap);
}

TestMachine::~TestMachine() { current = nullptr; }

const InstalledCode& TestMachine::Compile(std::string_view text) {
  Graph graph({.classes = &runtime});
  TENON_CHECK(ReadGraph(runtime.WithHandles(text), graph));
  Lower(runtime, graph);
  TENON_CHECK(VerifyGraph(graph).empty());
  CompiledMethod method;
  TENON_CHECK(
      GenerateCode(x64::Target(barriers::LinkedEmitter(), cpu_features_),
                   kFakeLayout, {}, graph, method) == nullptr);
  const InstalledCode* code =
      cache_->Install(std::make_unique<InstalledCode>(std::move(method)),
                      [&](const Datum& datum) { return Link(datum); });
  TENON_CHECK(code != nullptr);
  return *code;
}

uint64_t TestMachine::Link(const Datum& datum) {
  switch (datum.kind) {
    case Datum::Kind::kClass:
      return AddressOf(ClassHandle{datum.value});
    case Datum::Kind::kHeader:
      return heap::Header::OfClass(datum.value).bits() >> 32;
    case Datum::Kind::kEntry:
      return AddressOfEntry(static_cast<Entry>(datum.value));
    default:
      return datum.value;
  }
}

uint64_t TestMachine::Run(const InstalledCode& code,
                          std::array<uint64_t, 6> arguments) {
  calls.clear();
  trap = nullptr;
  return Enter(BitsOf(code.entry().As<const void>()), arguments.data(), &thread,
               heap_.data());
}

void TestMachine::NoteTrap(uintptr_t return_address, const uint64_t* frame,
                           const uint64_t* top) {
  current->trap = &current->cache_->Find(Address(return_address)).safepoint;
  current->trap_words_.assign(std::reverse_iterator(frame),
                              std::reverse_iterator(top));
}

uint64_t TestMachine::ValueOf(const InstalledCode& code, Source source) const {
  switch (source.kind) {
    case Source::Kind::kFrameWord:
      return trap_words_.at(source.index);
    case Source::Kind::kHalfFrameWord:
      return static_cast<uint32_t>(trap_words_.at(source.index));
    case Source::Kind::kDatum:
      return code.datum(source.index);
    default:
      return source.index;
  }
}

uint32_t TestMachine::New(ClassHandle klass) {
  FillClasses();
  const auto object = static_cast<uint32_t>(
      thread.mutator.TryAllocate(heap::kWordSize) >> heap::kWordShift);
  TENON_CHECK(object != 0);
  WordOf(object) = heap::Header::OfClass(static_cast<uint32_t>(klass)).bits();
  return object;
}

uint64_t TestMachine::AddressOf(ClassHandle klass) {
  FillClasses();
  return BitsOf(&classes_.at(static_cast<size_t>(klass)));
}

// A class's index is its handle, and so is its place in a table of supertypes.
void TestMachine::FillClasses() {
  const size_t count = runtime.class_count();
  if (std::exchange(filled_classes_, count) == count) return;
  for (size_t i = 1; i <= count; ++i) {
    FakeClass& klass = classes_.at(i);
    class_table_[i] = &klass;
    klass = {.slots = slots_[i].data(),
             .multiplier = 1 << kSupertypeHashShift,
             .mask = kMaxFakeClasses - 1,
             .depth = runtime.Describe(ClassHandle{i}).depth,
             .bit = uint64_t{1} << i};
    for (size_t other = 1; other <= count; ++other) {
      const uint8_t depth = runtime.Describe(ClassHandle{other}).depth;
      if (!runtime.IsSubtype(ClassHandle{i}, ClassHandle{other})) {
        klass.bits_of_non_supertypes |= uint64_t{1} << other;
      } else if (depth < kFakeDisplaySize) {
        klass.display[depth] = &classes_.at(other);
      } else {
        slots_[i].at(other) = static_cast<int32_t>(other);
      }
    }
  }
}

void TestMachine::CrowdSupertypes() {
  FillClasses();
  for (auto& slots : slots_) slots.fill(kCrowdedSupertypeSlot);
}

}  // namespace tenon::jit
