#include "vm/memory/java_client.h"

#include "vm/core/pending_references.h"
#include "vm/core/roots.h"
#include "vm/core/thread.h"
#include "vm/core/universe.h"
#include "vm/memory/memory.h"

namespace tenon::vm::memory {

namespace {

Ref RefTo(heap::Object object) {
  return Ref(static_cast<uint32_t>((object.address() - heap_base).count() >>
                                   heap::kWordShift));
}

heap::ScaledSlot* AsSlot(Ref* root) {
  return reinterpret_cast<heap::ScaledSlot*>(root);
}

}  // namespace

heap::ReferenceKind JavaShape::ReferenceKindOf(heap::Object reference) const {
  switch (kind_) {
    case Kind::kSoftReference:
      return heap::ReferenceKind::kSoft;
    case Kind::kWeakReference:
      return heap::ReferenceKind::kWeak;
    case Kind::kPhantomReference:
      return heap::ReferenceKind::kPhantom;
    default:
      // Once enqueued, it has a `next` and holds its referent for the
      // finalizer.
      return reference.FieldAt<Slot>(pinned::kReferenceNext)->bits == 0
                 ? heap::ReferenceKind::kFinal
                 : heap::ReferenceKind::kStrong;
  }
}

bool JavaClient::IsClassIndex(uint32_t class_index) {
  return class_index < universe->class_count &&
         class_table[class_index] != nullptr;
}

void JavaClient::WithWorldStopped(FunctionRef<void()> pause) {
  const StoppedWorld stopped(*Thread::Current());
  threads_.clear();
  ForEachThread([this](Thread& thread) { threads_.push_back(&thread); });
  pause();
}

void JavaClient::ForEachMutator(
    FunctionRef<void(heap::MutatorState&)> visit) const {
  for (Thread* thread : threads_) visit(thread->mutator);
}

void JavaClient::VisitRoots(size_t partition,
                            FunctionRef<void(Slot*)> visit) const {
  const auto visit_root = [&](Ref* root) {
    if (*root) visit(AsSlot(root));
  };
  if (partition == 0) {
    VisitGlobalRoots(visit_root);
  } else {
    threads_[partition - 1]->VisitRoots(visit_root);
  }
}

void JavaClient::VisitWeakRoots(FunctionRef<bool(Slot*)> survives) {
  vm::VisitWeakRoots([&](Ref* root) {
    if (*root && !survives(AsSlot(root))) *root = nullptr;
  });
}

void JavaClient::Enqueue(std::span<const heap::Object> references) {
  Ref chain;
  for (const heap::Object object : references) {
    const Ref reference = RefTo(object);
    if (reference.klass()->shape.kind == vm::Shape::Kind::kFinalReference) {
      Store(&reference.At<HeapSlot>(pinned::kReferenceNext), reference);
    }
    Store(&reference.At<HeapSlot>(pinned::kDiscovered), chain);
    chain = reference;
  }
  AddPendingReferences(chain, RefTo(references.front()));
}

}  // namespace tenon::vm::memory
