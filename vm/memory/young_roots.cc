#include "vm/memory/young_roots.h"

#include <memory>
#include <span>

namespace tenon::vm {

YoungRoots::Hand& YoungRoots::OwnHand() const {
  static constinit thread_local std::array<Hand, 2> hands;
  return hands[static_cast<size_t>(strength_)];
}

void YoungRoots::NoteWithinLimit(Ref* root) {
  constexpr size_t kFewChunks = 512;
  if (chunks_.load(std::memory_order_relaxed) >
      kFewChunks +
          2 * population_.load(std::memory_order_relaxed) / Chunk::kSize) {
    return Forget();
  }
  Add(root);
}

void YoungRoots::Add(Ref* root) {
  Hand& hand = OwnHand();
  if (hand.round == round_) {
    Chunk& chunk = *hand.chunk;
    // A loop that makes and deletes a reference gets the same root each time.
    if (chunk.roots[chunk.used - 1] == root) return;
    if (chunk.used < Chunk::kSize) {
      chunk.roots[chunk.used++] = root;
      return;
    }
  }
  hand = {new Chunk, round_};
  hand.chunk->roots[hand.chunk->used++] = root;
  hand.chunk->next = newest_.exchange(hand.chunk);
  ++chunks_;
}

size_t YoungRoots::BeginWithListed() {
  to_visit_.clear();
  for (Chunk* chunk = newest_.exchange(nullptr); chunk != nullptr;
       chunk = chunk->next) {
    to_visit_.push_back(chunk);
  }
  chunks_ = 0;
  ++round_;
  return to_visit_.size();
}

void YoungRoots::BeginWithAll() {
  BeginWithListed();
  for (const Chunk* chunk : to_visit_) delete chunk;
  to_visit_.clear();
  population_ = 0;
  is_complete_ = true;
}

void YoungRoots::VisitChunk(size_t index, Judge judge) {
  const std::unique_ptr<Chunk> chunk(to_visit_[index]);
  for (Ref* root : std::span(chunk->roots).first(chunk->used)) {
    if (*root && judge(root)) Add(root);
  }
}

void YoungRoots::Relist(FunctionRef<void(RootVisitor)> roots, Judge judge) {
  size_t count = 0;
  roots([&](Ref* root) {
    ++count;
    if (*root && judge(root)) Add(root);
  });
  population_ += count;
}

}  // namespace tenon::vm
