// The VM's whole view of the collector and the barriers. Each assembly binds
// these functions at link time.

#ifndef TENON_VM_MEMORY_MEMORY_H_
#define TENON_VM_MEMORY_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "barriers/access.h"
#include "base/units.h"
#include "vm/memory/ref.h"

namespace tenon {
class FlagTable;
}  // namespace tenon

namespace tenon::vm {
struct Thread;
}  // namespace tenon::vm

namespace tenon::vm::memory {

// A size of zero is left to the collector.
struct Options {
  Bytes initial_size;  // -Xms
  Bytes maximum_size;  // -Xmx
  Bytes young_size;    // -Xmn
};

void AddFlags(FlagTable& flags);
// Sets vm::heap_base and vm::heap_slot_size. Returns what is wrong, or nothing.
std::optional<std::string> Initialize(const Options& options);

// Where archived objects begin, from the heap's base, in every runtime.
inline constexpr Bytes kArchiveOffset = MiB(2);
// Makes room there for exactly `size` bytes of objects, end to end, that never
// move or die. They may refer only to each other until they are written through
// the barriers. For once, before any allocation. Null if they do not fit.
Address ReserveArchive(Bytes size);

// Neither reaches a safepoint, and no collection runs meanwhile.
void Attach(Thread& thread);
void Detach(Thread& thread);

// `size` zeroed bytes, a multiple of 8, when the thread's buffer has no room.
// It may collect. The caller writes the header, and whatever else gives the
// object's size, before its next safepoint. Null if the heap is full.
Ref AllocateSlowly(Thread& thread, Bytes size);

// The barriers. None reaches a safepoint. Loads acquire and stores release.
Ref Load(const HeapSlot* slot, barriers::Access access = barriers::kHeapAccess);
void Store(HeapSlot* slot, Ref value,
           barriers::Access access = barriers::kHeapAccess);
// Both return the old value, and are sequentially consistent.
Ref CompareAndExchange(HeapSlot* slot, Ref expected, Ref desired);
Ref Exchange(HeapSlot* slot, Ref value);
// The ranges may overlap.
void CopyReferences(const HeapSlot* from, HeapSlot* to, size_t count);
// Copies all but the header into a new object that has its header already.
void CloneContents(Ref from, Ref to, Bytes size);

// A pinned object does not move. Pins nest. Neither reaches a safepoint.
void Pin(Thread& thread, Ref object);
void Unpin(Thread& thread, Ref object);

enum class Manner : uint8_t {
  kFull,        // As thoroughly as the collector can, however long the pause.
  kConcurrent,  // With short pauses, if it has a way.
  kShrinking,   // The same, and what is free then goes back to the system.
};

// Collects the whole heap. `cause` is a literal, for the log.
void Collect(Thread& thread, const char* cause, Manner manner);

// System.gc(), in the manner that the flags ask for.
void Collect(Thread& thread);
// Begins a marking that unloads classes, or helps on the one under way. It may
// reach a safepoint, but does not wait for the marking to end.
void HastenUnloading(Thread& thread);

// Starts or changes the collections that only the passing of time prompts. For
// once Java runs, and again whenever a flag has changed.
void PlanPeriodicCollections();

struct Usage {
  Bytes used;
  Bytes committed;
  Bytes maximum;
};
Usage CurrentUsage();

}  // namespace tenon::vm::memory

#endif  // TENON_VM_MEMORY_MEMORY_H_
