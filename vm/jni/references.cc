#include "vm/jni/references.h"

#include <atomic>

#include "base/spares.h"
#include "vm/core/roots.h"
#include "vm/jni/global_roots.h"
#include "vm/memory/young_roots.h"

namespace tenon::vm::jni {
namespace {

// Roots that never move. A free one holds null.
class RootPool {
 public:
  Root* Take() {
    if (void* const spare = spares_.TryTake()) return static_cast<Root*>(spare);
    auto* const block = new Block{.older = newest_};
    while (!newest_.compare_exchange_weak(block->older, block)) {
    }
    for (size_t i = block->roots.size() - 1; i > 0; --i) {
      GiveBack(&block->roots[i]);
    }
    return block->roots.data();
  }

  void GiveBack(Root* root) { spares_.GiveBack(root); }

  void Visit(RootVisitor visit, Share share) {
    size_t number = 0;
    for (Block* block = newest_; block != nullptr; block = block->older) {
      if (!share.Has(number++)) continue;
      for (Root& root : block->roots) root.Visit(visit);
    }
  }

 private:
  struct Block {
    Block* older;
    std::array<Root, Spares::kBatch> roots = {};
  };

  std::atomic<Block*> newest_ = nullptr;
  Spares spares_;
};

[[clang::no_destroy]] constinit RootPool global_roots;
[[clang::no_destroy]] constinit RootPool weak_roots;

constinit RootProvider provider = {
    .visit_noted = [](RootVisitor visit,
                      Share share) { global_roots.Visit(visit, share); },
    .visit_noted_weak = [](RootVisitor visit,
                           Share share) { weak_roots.Visit(visit, share); },
};

RootPool& PoolOf(ReferenceKind kind) {
  return kind == ReferenceKind::kWeak ? weak_roots : global_roots;
}

void Assign(Root& root, ReferenceKind kind, Ref object) {
  if (kind == ReferenceKind::kWeak) {
    root.SetWeak(object);
  } else {
    root.Set(object);
  }
}

}  // namespace

void InitializeGlobalReferences() { AddRootProvider(provider); }

void VisitGlobalReferences(RootVisitor visit) { global_roots.Visit(visit, {}); }

jobject NewGlobalReference(Ref object, ReferenceKind kind) {
  if (!object) return nullptr;
  Root* root = PoolOf(kind).Take();
  Assign(*root, kind, object);
  (kind == ReferenceKind::kWeak ? young_weak_roots : young_roots)
      .Note(root->place());
  return reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(root) |
                                   static_cast<uintptr_t>(kind));
}

void DeleteGlobalReference(jobject reference) {
  const ReferenceKind kind = KindOf(reference);
  // Null counts as a local one.
  if (kind == ReferenceKind::kLocal || kind == ReferenceKind::kBorrowed) return;
  Root* root = PlaceOf<Root>(reference);
  // Given back twice, it would later serve as two references.
  if (kind == ReferenceKind::kGlobal && !root->Get()) return;
  Assign(*root, kind, nullptr);
  PoolOf(kind).GiveBack(root);
}

Ref* LocalReferences::FillHole() {
  const uint32_t first = now_.first_reference;
  if (now_.holes == 0 || holes_[now_.holes - 1] < first) {
    holes_.resize(now_.holes);
    for (uint32_t i = now_.references; i-- > first;) {
      if (!At(i)) holes_.push_back(i);
    }
    if (holes_.size() - now_.holes < (now_.references - first) / 4) {
      return Push();
    }
    now_.holes = static_cast<uint32_t>(holes_.size());
  }
  return &At(holes_[--now_.holes]);
}

void LocalReferences::PushFrame() {
  pushed_.resize(now_.pushed_frames);
  pushed_.push_back(Enter());
  ++now_.pushed_frames;
  now_.is_pushed = true;
}

void LocalReferences::PopFrame() {
  if (now_.is_pushed) Leave(pushed_[now_.pushed_frames - 1]);
}

void LocalReferences::Grow() { blocks_.push_back(std::make_unique<Block>()); }

bool LocalReferences::Holds(const Ref* place) const {
  // The newest blocks are the likeliest.
  for (size_t block = (now_.references + kBlockLength - 1) / kBlockLength;
       block-- > 0;) {
    const size_t index =
        (Address(place) - Address(blocks_[block]->data())).count() /
        sizeof(Ref);
    if (index < kBlockLength) {
      return block * kBlockLength + index < now_.references;
    }
  }
  return false;
}

void LocalReferences::Visit(RootVisitor visit) {
  for (uint32_t i = 0; i < now_.references; ++i) visit(&At(i));
}

}  // namespace tenon::vm::jni
