// Defines the functions of memory.h for one collector and one barrier set. The
// file that tenon_runtime writes for a runtime first names the two:
//
//   namespace tenon::vm::memory {
//   using Collector = collectors::GenerationalCollector<JavaClient>;
//   using Barriers = barriers::CardBarriers<JavaClient::Slot>;
//   }
//   #include "vm/collection/bindings.h"
//
// This makes both once more, for wide slots.

#ifndef TENON_VM_COLLECTION_BINDINGS_H_
#define TENON_VM_COLLECTION_BINDINGS_H_

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "collectors/options.h"
#include "heap/heap.h"
#include "vm/collection/java_client.h"
#include "vm/collection/observer.h"
#include "vm/collection/requests.h"
#include "vm/collection/soft_references.h"
#include "vm/collection/width.h"
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/settings/logs.h"

namespace tenon::vm::memory {

namespace assembly {

// The same template with another argument.
template <typename Made, typename Argument>
struct Remade;
template <template <typename...> class Template, typename Old, typename... Rest,
          typename Argument>
struct Remade<Template<Old, Rest...>, Argument> {
  using Type = Template<Argument, Rest...>;
};

[[clang::no_destroy]] constinit collectors::Options options;

// The memory with slots of one width. A process makes only one of the two.
template <typename Client>
struct Memory {
  using Slot = Client::Slot;
  using BarrierSet = Remade<Barriers, Slot>::Type;

  // Never destroyed, because daemon threads may still be allocating at exit.
  struct Parts {
    explicit Parts(std::unique_ptr<heap::Heap> created)
        : heap(std::move(created)), collector(*heap, client, options) {}

    std::unique_ptr<heap::Heap> heap;
    Client client;
    Remade<Collector, Client>::Type collector;
  };

  static void Assemble(std::unique_ptr<heap::Heap> heap) {
    parts = new Parts(std::move(heap));
    // A barrier set that calls back into its collector is made from that.
    if constexpr (requires { parts->collector.barrier_support(); }) {
      barriers = BarrierSet(parts->collector.barrier_support());
    } else {
      barriers = BarrierSet(*parts->heap);
    }
  }

  static Slot* At(HeapSlot* slot) { return reinterpret_cast<Slot*>(slot); }
  static const Slot* At(const HeapSlot* slot) {
    return reinterpret_cast<const Slot*>(slot);
  }
  static Slot ValueOf(Ref object) {
    return {static_cast<decltype(Slot::bits)>(object.bits())};
  }

  static inline constinit BarrierSet barriers;
  static inline constinit Parts* parts = nullptr;
};

// Calls `use` with the Memory of this process.
template <typename Use>
[[gnu::always_inline]] inline auto With(const Use& use) {
  if (HasWideReferences()) [[unlikely]] {
    return use(Memory<WideJavaClient>());
  }
  return use(Memory<JavaClient>());
}

inline heap::Heap& TheHeap() {
  return *With([](auto memory) { return memory.parts->heap.get(); });
}

template <typename AnyCollector>
void Collect(AnyCollector& collector, const char* cause, Manner manner) {
  using collectors::Surplus;
  if constexpr (requires { collector.CollectConcurrently(cause, {}); }) {
    if (manner != Manner::kFull) {
      return collector.CollectConcurrently(cause, manner == Manner::kShrinking
                                                      ? Surplus::kReturn
                                                      : Surplus::kKeep);
    }
  }
  collector.Collect(cause);
}

inline heap::Offset OffsetOf(Ref object) {
  return heap::Offset(object.bits() << heap::kWordShift);
}

}  // namespace assembly

void AddFlags(FlagTable& flags) {
  assembly::options.AddFlags(flags);
  AddRequestFlags(flags);
  AddWidthFlags(flags);
  AddSoftReferenceFlags(flags);
}

std::optional<std::string> Initialize(const Options& given) {
  collectors::Options& options = assembly::options;
  if (given.initial_size != Bytes(0)) {
    options.initial_heap_size = given.initial_size;
  }
  if (given.maximum_size != Bytes(0)) {
    options.max_heap_size = given.maximum_size;
  }
  if (given.young_size != Bytes(0)) options.young_size = given.young_size;
  // What is alive of the urgent objects may keep one from coming free.
  options.spare_regions = 2;
  options.log = logs.collections;
  options.detail_log = logs.collection_details;

  ChooseWidth(options);
  auto created = collectors::CreateHeap(
      options,
      HasWideReferences() ? heap::WideSlot::kReach : heap::ScaledSlot::kReach);
  auto* heap = std::get_if<std::unique_ptr<heap::Heap>>(&created);
  if (heap == nullptr) return *std::get_if<std::string>(&created);
  heap_base = (*heap)->base();
  StartSoftReferenceClock();
  assembly::With([&](auto memory) { memory.Assemble(std::move(*heap)); });
  Observe(assembly::TheHeap(), Collector::kDescription, options);
  if (options.log.enabled()) {
    options.log.Info("gc", "Using %s", Collector::kName);
  }
  return std::nullopt;
}

Address ReserveArchive(Bytes size) {
  static_assert(kArchiveOffset.count() == heap::Heap::kImmortalBegin.value());
  return assembly::TheHeap().ReserveImmortal(size) ? heap_base + kArchiveOffset
                                                   : Address();
}

void Attach(Thread& thread) {
  assembly::With([&](auto memory) {
    memory.parts->collector.Attach(thread.mutator);
    memory.barriers.Attach(thread.mutator);
  });
}

void Detach(Thread& thread) {
  assembly::With(
      [&](auto memory) { memory.parts->collector.Detach(thread.mutator); });
}

Ref AllocateSlowly(Thread& thread, Bytes size) {
  const heap::Offset object = assembly::With([&](auto memory) {
    return memory.parts->collector.Allocate(thread.mutator, size);
  });
  return Ref(object.value() >> heap::kWordShift);
}

Ref Load(const HeapSlot* slot, barriers::Access access) {
  return assembly::With([=](auto memory) {
    return Ref(memory.barriers.Load(access, memory.At(slot)).bits);
  });
}

void Store(HeapSlot* slot, Ref value, barriers::Access access) {
  assembly::With([=](auto memory) {
    memory.barriers.Store(access, memory.At(slot), memory.ValueOf(value));
  });
}

Ref CompareAndExchange(HeapSlot* slot, Ref expected, Ref desired) {
  return assembly::With([=](auto memory) {
    return Ref(memory.barriers
                   .CompareAndSwap(barriers::kHeapAccess, memory.At(slot),
                                   memory.ValueOf(expected),
                                   memory.ValueOf(desired))
                   .bits);
  });
}

Ref Exchange(HeapSlot* slot, Ref value) {
  return assembly::With([=](auto memory) {
    return Ref(memory.barriers
                   .Exchange(barriers::kHeapAccess, memory.At(slot),
                             memory.ValueOf(value))
                   .bits);
  });
}

[[gnu::flatten]] void CopyReferences(const HeapSlot* from, HeapSlot* to,
                                     size_t count) {
  assembly::With([=](auto memory) __attribute__((flatten)) {
    memory.barriers.Copy(memory.At(to), memory.At(from), count);
  });
}

[[gnu::flatten]] void CloneContents(Ref from, Ref to, Bytes size) {
  assembly::With([=](auto memory) __attribute__((flatten)) {
    memory.barriers.Clone(heap::Object(to.address()),
                          heap::Object(from.address()), size);
  });
}

void Pin(Thread&, Ref object) {
  assembly::TheHeap().Pin(assembly::OffsetOf(object));
}

void Unpin(Thread&, Ref object) {
  assembly::TheHeap().Unpin(assembly::OffsetOf(object));
}

void Collect(Thread&, const char* cause, Manner manner) {
  assembly::With([=](auto memory) {
    assembly::Collect(memory.parts->collector, cause, manner);
  });
}

void HastenUnloading(Thread&) {
  assembly::With([](auto memory) {
    memory.parts->collector.HastenMarking("Metadata GC Threshold");
  });
}

Usage CurrentUsage() {
  const collectors::Usage usage = assembly::With(
      [](auto memory) { return memory.parts->collector.usage(); });
  return {
      .used = usage.used, .committed = usage.committed, .maximum = usage.max};
}

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_BINDINGS_H_
