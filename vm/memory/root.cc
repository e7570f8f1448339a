#include "vm/memory/root.h"

#include <algorithm>
#include <atomic>

#include "barriers/access.h"
#include "vm/memory/memory.h"
#include "vm/memory/young_roots.h"

namespace tenon::vm {
namespace {

// A weak root is cleared only once nothing can bring its object back.
constexpr barriers::Access kWeakRoot = {
    .place = barriers::Place::kRoot, .strength = barriers::Strength::kPhantom};
constexpr barriers::Access kPeekedRoot = {
    .place = barriers::Place::kRoot,
    .strength = barriers::Strength::kPhantom,
    .peek = true};

constexpr size_t kFirstChunkRoots = 16;
constexpr size_t kLargestChunkRoots = 1024;

const HeapSlot* AsSlot(const Ref* root) {
  return reinterpret_cast<const HeapSlot*>(root);
}
HeapSlot* AsSlot(Ref* root) { return reinterpret_cast<HeapSlot*>(root); }

}  // namespace

Ref Root::Get() const {
  return memory::Load(AsSlot(&value_), barriers::kRootAccess);
}
void Root::Set(Ref value) {
  memory::Store(AsSlot(&value_), value, barriers::kRootAccess);
}
Ref Root::GetWeak() const { return memory::Load(AsSlot(&value_), kWeakRoot); }
Ref Root::PeekWeak() const {
  return memory::Load(AsSlot(&value_), kPeekedRoot);
}
void Root::SetWeak(Ref value) {
  memory::Store(AsSlot(&value_), value, kWeakRoot);
}

Root* RootList::Add(Arena& arena, Ref value) {
  MutexLock lock(mutex_);
  if (newest_ == nullptr || newest_->used == newest_->roots.size()) {
    const size_t count =
        newest_ == nullptr
            ? kFirstChunkRoots
            : std::min(newest_->roots.size() * 2, kLargestChunkRoots);
    std::atomic_ref(newest_).store(
        arena.New<Chunk>(Chunk{newest_, arena.NewArray<Root>(count), 0}),
        std::memory_order_release);
  }
  Root* root = &newest_->roots[newest_->used];
  root->Set(value);
  young_roots.Note(root->place());
  std::atomic_ref(newest_->used)
      .store(newest_->used + 1, std::memory_order_release);
  return root;
}

// A concurrent marking does this while roots are being added.
void RootList::Visit(RootVisitor visit, Share share) {
  for (Chunk* chunk = std::atomic_ref(newest_).load(); chunk != nullptr;
       chunk = chunk->previous) {
    for (Root& root :
         share.Of(chunk->roots.first(std::atomic_ref(chunk->used).load()))) {
      root.Visit(visit);
    }
  }
}

}  // namespace tenon::vm
