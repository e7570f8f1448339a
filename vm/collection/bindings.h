// Defines the functions of memory.h for one collector and one barrier set. The
// file that tenon_runtime writes for a runtime first names the two:
//
//   namespace tenon::vm::memory {
//   using Collector = collectors::GenerationalCollector<JavaClient>;
//   using Barriers = barriers::CardBarriers<JavaClient::Slot>;
//   }
//   #include "vm/collection/bindings.h"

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
#include "vm/core/thread.h"
#include "vm/memory/memory.h"
#include "vm/settings/logs.h"

namespace tenon::vm::memory {

namespace assembly {

using Slot = JavaClient::Slot;

// Never destroyed, because daemon threads may still be allocating at exit.
struct Parts {
  Parts(std::unique_ptr<heap::Heap> created, const collectors::Options& options)
      : heap(std::move(created)), collector(*heap, client, options) {}

  std::unique_ptr<heap::Heap> heap;
  JavaClient client;
  Collector collector;
};

[[clang::no_destroy]] constinit collectors::Options options;
constinit Barriers barriers;
constinit Parts* parts = nullptr;

// A barrier set that calls back into its collector is made from that.
template <typename Assembled>
Barriers MakeBarriers(Assembled& made) {
  if constexpr (requires { made.collector.barrier_support(); }) {
    return Barriers(made.collector.barrier_support());
  } else {
    return Barriers(*made.heap);
  }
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

inline Slot* AsSlot(HeapSlot* slot) { return reinterpret_cast<Slot*>(slot); }
inline const Slot* AsSlot(const HeapSlot* slot) {
  return reinterpret_cast<const Slot*>(slot);
}
inline heap::Offset OffsetOf(Ref object) {
  return Slot{object.bits()}.Load(heap_base);
}

}  // namespace assembly

void AddFlags(FlagTable& flags) {
  assembly::options.AddFlags(flags);
  AddRequestFlags(flags);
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
  options.log = options.detail_log = logs.collections;

  auto created = collectors::CreateHeap(options, assembly::Slot::kReach);
  auto* heap = std::get_if<std::unique_ptr<heap::Heap>>(&created);
  if (heap == nullptr) return *std::get_if<std::string>(&created);
  heap_base = (*heap)->base();
  StartSoftReferenceClock();
  assembly::parts = new assembly::Parts(std::move(*heap), options);
  assembly::barriers = assembly::MakeBarriers(*assembly::parts);
  Observe(*assembly::parts->heap, Collector::kDescription, options);
  if (options.log.enabled()) {
    options.log.Info("gc", "Using %s", Collector::kName);
  }
  return std::nullopt;
}

Address ReserveArchive(Bytes size) {
  static_assert(kArchiveOffset.count() == heap::Heap::kImmortalBegin.value());
  return assembly::parts->heap->ReserveImmortal(size)
             ? heap_base + kArchiveOffset
             : Address();
}

void Attach(Thread& thread) {
  assembly::parts->collector.Attach(thread.mutator);
  assembly::barriers.Attach(thread.mutator);
}

void Detach(Thread& thread) {
  assembly::parts->collector.Detach(thread.mutator);
}

Ref AllocateSlowly(Thread& thread, Bytes size) {
  assembly::Slot object;
  object.Store(heap_base,
               assembly::parts->collector.Allocate(thread.mutator, size));
  return Ref(object.bits);
}

Ref Load(const HeapSlot* slot, barriers::Access access) {
  return Ref(assembly::barriers.Load(access, assembly::AsSlot(slot)).bits);
}

void Store(HeapSlot* slot, Ref value, barriers::Access access) {
  assembly::barriers.Store(access, assembly::AsSlot(slot), {value.bits()});
}

Ref CompareAndExchange(HeapSlot* slot, Ref expected, Ref desired) {
  return Ref(assembly::barriers
                 .CompareAndSwap(barriers::kHeapAccess, assembly::AsSlot(slot),
                                 {expected.bits()}, {desired.bits()})
                 .bits);
}

Ref Exchange(HeapSlot* slot, Ref value) {
  return Ref(assembly::barriers
                 .Exchange(barriers::kHeapAccess, assembly::AsSlot(slot),
                           {value.bits()})
                 .bits);
}

[[gnu::flatten]] void CopyReferences(const HeapSlot* from, HeapSlot* to,
                                     size_t count) {
  assembly::barriers.Copy(assembly::AsSlot(to), assembly::AsSlot(from), count);
}

[[gnu::flatten]] void CloneContents(Ref from, Ref to, Bytes size) {
  assembly::barriers.Clone(heap::Object(to.address()),
                           heap::Object(from.address()), size);
}

void Pin(Thread&, Ref object) {
  assembly::parts->heap->Pin(assembly::OffsetOf(object));
}

void Unpin(Thread&, Ref object) {
  assembly::parts->heap->Unpin(assembly::OffsetOf(object));
}

void Collect(Thread&, const char* cause, Manner manner) {
  assembly::Collect(assembly::parts->collector, cause, manner);
}

void HastenUnloading(Thread&) {
  assembly::parts->collector.HastenMarking("Metadata GC Threshold");
}

Usage CurrentUsage() {
  const collectors::Usage usage = assembly::parts->collector.usage();
  return {
      .used = usage.used, .committed = usage.committed, .maximum = usage.max};
}

}  // namespace tenon::vm::memory

#endif  // TENON_VM_COLLECTION_BINDINGS_H_
