#include "vm/jni/references.h"

#include <deque>

#include "base/mutex.h"
#include "vm/core/roots.h"
#include "vm/jni/global_roots.h"

namespace tenon::vm::jni {
namespace {

// Roots that never move. A free one holds null.
class RootPool {
 public:
  Root* Take() {
    const MutexLock lock(mutex_);
    if (free_.empty()) return &roots_.emplace_back();
    Root* root = free_.back();
    free_.pop_back();
    return root;
  }

  void GiveBack(Root* root) {
    const MutexLock lock(mutex_);
    free_.push_back(root);
  }

  void Visit(RootVisitor visit) {
    const MutexLock lock(mutex_);
    for (Root& root : roots_) root.Visit(visit);
  }

 private:
  Mutex mutex_;
  std::deque<Root> roots_ TENON_GUARDED_BY(mutex_);
  std::vector<Root*> free_ TENON_GUARDED_BY(mutex_);
};

RootPool* global_roots;
RootPool* weak_roots;

constinit RootProvider provider = {
    .visit_strong = [](RootVisitor visit) { global_roots->Visit(visit); },
    .visit_weak = [](RootVisitor visit) { weak_roots->Visit(visit); },
};

RootPool& PoolOf(ReferenceKind kind) {
  return kind == ReferenceKind::kWeak ? *weak_roots : *global_roots;
}

void Assign(Root& root, ReferenceKind kind, Ref object) {
  if (kind == ReferenceKind::kWeak) {
    root.SetWeak(object);
  } else {
    root.Set(object);
  }
}

}  // namespace

void InitializeGlobalReferences() {
  global_roots = new RootPool;
  weak_roots = new RootPool;
  AddRootProvider(provider);
}

void VisitGlobalReferences(RootVisitor visit) { global_roots->Visit(visit); }

jobject NewGlobalReference(Ref object, ReferenceKind kind) {
  if (!object) return nullptr;
  Root* root = PoolOf(kind).Take();
  Assign(*root, kind, object);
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
