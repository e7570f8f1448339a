// Binary trees under each collector and under Boehm's, in heaps of one size.
// Run it from the root of the checkout, where it finds trees.toy.

#include <cstdint>
#include <fstream>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "benchmark/benchmark.h"
#include "examples/toy/compiler.h"
#include "examples/toy/machine.h"
#include "examples/toy/memory.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include "gc/gc.h"
#include "gc/gc_mark.h"

namespace toy {
namespace {

// The most that is ever alive takes 24 MB here, and 16 MB in Boehm's heap.
constexpr tenon::Bytes kHeapSize = tenon::MiB(64);
constexpr int kDepth = 18;  // As in trees.toy.

enum class Fit : uint8_t {
  // As its manual begins: GC_MALLOC, and the default settings.
  kPlain,
  // At its best: pairs have no padding and come from a free list inline, and
  // only a pointer to an object's start counts.
  kTuned,
};

// Either way it has exact roots, marks in parallel and uses all of its heap. A
// process can have only one.
template <Fit kFit>
class Boehm {
 public:
  static Boehm* Create(const collectors::Options&, std::string& error) {
    static Boehm* const memory = GC_is_init_called() ? nullptr : new Boehm;
    if (memory == nullptr) error = "this needs a process of its own";
    return memory;
  }

  Value Cons(std::span<Value> stack) {
    auto* pair = static_cast<Value*>(Allocate(stack));
    if (pair == nullptr) return {};
    pair[0] = stack.last<2>()[0];
    pair[1] = stack.last<2>()[1];
    return {reinterpret_cast<uint64_t>(pair)};
  }
  static Value Get(Value pair, Field field) { return SlotOf(pair, field); }
  static void Set(Value pair, Field field, Value value) {
    SlotOf(pair, field) = value;
  }

  static collectors::Usage usage() {
    return {.max = tenon::Bytes(GC_get_heap_size()),
            .collections = GC_get_gc_no()};
  }

 private:
  Boehm() {
    if (kFit == Fit::kTuned) GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_start_mark_threads();
    GC_set_max_heap_size(kHeapSize.count());
    GC_expand_hp(kHeapSize.count() - GC_get_heap_size());
    // By default it collects long before the heap is full.
    GC_set_min_bytes_allocd(kHeapSize.count());
    GC_set_dont_expand(1);
    static const GC_push_other_roots_proc push_threads =
        GC_get_push_other_roots();
    GC_set_push_other_roots([] {
      push_threads();
      GC_push_all_eager(stack_.data(), stack_.data() + stack_.size());
    });
  }

  void* Allocate(std::span<Value> stack) {
    if constexpr (kFit == Fit::kPlain) {
      stack_ = stack;
      return GC_MALLOC(2 * sizeof(Value));
    }
    if (free_ == nullptr) [[unlikely]] {
      stack_ = stack;
      free_ = GC_malloc_many(2 * sizeof(Value));
      if (free_ == nullptr) return nullptr;
    }
    return std::exchange(free_, GC_NEXT(free_));
  }

  static Value& SlotOf(Value pair, Field field) {
    return reinterpret_cast<Value*>(pair.bits)[static_cast<int>(field)];
  }

  static inline std::span<Value> stack_;
  void* free_ = nullptr;
};

// trees.toy as a compiler would translate it. Each returns the nodes counted.
struct Compiled {
  // Leaves a tree in `*top`.
  static void Make(auto& memory, Value* stack, Value* top, int depth) {
    if (depth == 0) {
      top[0] = top[1] = {};
    } else {
      Make(memory, stack, top, depth - 1);
      Make(memory, stack, top + 1, depth - 1);
    }
    *top = memory.Cons({stack, top + 2});
  }

  static int64_t Count(auto& memory, Value tree) {
    const Value left = memory.Get(tree, Field::kCar);
    if (left.is_nil()) return 1;
    return 1 + Count(memory, left) +
           Count(memory, memory.Get(tree, Field::kCdr));
  }

  static int64_t Trees(auto& memory) {
    std::vector<Value> values(kDepth + 3);
    Value* const stack = values.data();
    Make(memory, stack, stack, kDepth + 1);
    int64_t nodes = Count(memory, stack[0]);
    Make(memory, stack, stack, kDepth);
    for (int depth = 4; depth <= kDepth; depth += 2) {
      for (int times = 1 << (kDepth - depth + 4); times > 0; --times) {
        Make(memory, stack, stack + 1, depth);
        nodes += Count(memory, stack[1]);
      }
    }
    return nodes + Count(memory, stack[0]);
  }
};

struct Interpreted {
  static int64_t Trees(auto& memory) {
    std::ifstream file("examples/toy/trees.toy");
    const std::string source(std::istreambuf_iterator<char>(file), {});
    int64_t nodes = 0;
    Run(Compile(source), memory, [&](int64_t count) { nodes += count; });
    return nodes;
  }
};

template <typename Execution, typename AnyMemory>
void Trees(benchmark::State& state) {
  constexpr int64_t kNodes = 68'332'206;
  collectors::Options options;
  options.initial_heap_size = options.max_heap_size = kHeapSize;
  std::string error;
  const auto memory = AnyMemory::Create(options, error);
  if (!memory) return state.SkipWithError(error);
  const uint64_t before = memory->usage().collections;
  while (state.KeepRunning()) {
    if (Execution::Trees(*memory) != kNodes) {
      return state.SkipWithError("wrong count of nodes");
    }
  }
  if (memory->usage().max != kHeapSize) {
    return state.SkipWithError("the heap has another size");
  }
  state.counters["collections"] = {
      static_cast<double>(memory->usage().collections - before),
      benchmark::Counter::kAvgIterations};
}

template <typename Execution>
bool Register(const std::string& name) {
  const auto add = [&](const char* rival, void (*run)(benchmark::State&)) {
    benchmark::RegisterBenchmark(name + "/on:" + rival, run)
        ->Unit(benchmark::kMillisecond)
        ->UseRealTime();
  };
  add("Boehm", Trees<Execution, Boehm<Fit::kPlain>>);
  add("tuned Boehm", Trees<Execution, Boehm<Fit::kTuned>>);
  add("concurrent", Trees<Execution, Memory<Concurrent>>);
  add("generational", Trees<Execution, Memory<Generational>>);
  return true;
}

const bool kAreRegistered = Register<Compiled>("trees/compiled") &&
                            Register<Interpreted>("trees/interpreted");

}  // namespace
}  // namespace toy
