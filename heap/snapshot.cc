#include "heap/snapshot.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace tenon::heap {

namespace {

constinit std::atomic<uint64_t> last_serial = 0;

}  // namespace

struct Snapshot::Chunk {
  static constexpr uint32_t kCapacity = 254;

  Chunk* older = nullptr;
  // The writer lets go of a chunk before it says that it is full.
  std::atomic<uint32_t> count = 0;
  uint32_t taken = 0;
  std::array<Offset, kCapacity> objects;
};

void Snapshot::Initialize(Address base, Offset* limits, int region_shift,
                          MarkBitmap marks) {
  base_ = base;
  limits_ = limits;
  region_shift_ = region_shift;
  marks_ = marks;
  serial_ = ++last_serial;
}

// A thread may serve a few markings at once: of two generations, or two heaps.
// A chunk that it forgets is read like any other, and freed by DropKept.
Snapshot::Chunk*& Snapshot::ChunkOfThisThread() const {
  struct Memo {
    uint64_t serial = 0;
    Chunk* chunk = nullptr;
  };
  static constinit thread_local std::array<Memo, 4> memos;
  static constinit thread_local uint8_t made = 0;
  for (Memo& memo : memos) {
    if (memo.serial == serial_) return memo.chunk;
  }
  return (memos[made++ % memos.size()] = {serial_}).chunk;
}

void Snapshot::MarkAndList(Offset object) {
  if (!marks_.TryMark(object)) return;
  Chunk*& own = ChunkOfThisThread();
  if (own == nullptr) {
    own = new Chunk;
    while (!new_chunks_.compare_exchange_weak(own->older, own)) {
    }
  }
  Chunk& chunk = *own;
  const uint32_t count = chunk.count.load(std::memory_order_relaxed) + 1;
  chunk.objects[count - 1] = object;
  if (count == Chunk::kCapacity) own = nullptr;
  // TakeKept clears the flag and then reads the counts. All four accesses are
  // sequentially consistent, so it finds the object or leaves the flag set.
  chunk.count = count;
  if (!may_have_kept_) may_have_kept_ = true;
}

void Snapshot::AdoptNewChunks() {
  for (Chunk* chunk = new_chunks_.exchange(nullptr); chunk != nullptr;
       chunk = chunk->older) {
    open_chunks_.push_back(chunk);
  }
}

std::vector<Offset> Snapshot::TakeKept() {
  std::vector<Offset> kept;
  const MutexLock lock(mutex_);
  if (!may_have_kept_.exchange(false)) return kept;
  AdoptNewChunks();
  std::erase_if(open_chunks_, [&](Chunk* chunk) {
    const uint32_t count = chunk->count;
    kept.insert(kept.end(), chunk->objects.begin() + chunk->taken,
                chunk->objects.begin() + count);
    chunk->taken = count;
    if (count != Chunk::kCapacity) return false;
    delete chunk;
    return true;
  });
  return kept;
}

void Snapshot::DropKept() {
  const MutexLock lock(mutex_);
  AdoptNewChunks();
  for (const Chunk* chunk : open_chunks_) delete chunk;
  open_chunks_.clear();
  may_have_kept_ = false;
  serial_ = ++last_serial;
}

}  // namespace tenon::heap
