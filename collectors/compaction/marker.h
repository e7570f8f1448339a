#ifndef TENON_COLLECTORS_COMPACTION_MARKER_H_
#define TENON_COLLECTORS_COMPACTION_MARKER_H_

#include "collectors/compaction/live_map.h"
#include "evacuation/leaf_table.h"
#include "evacuation/tracer.h"
#include "heap/client.h"
#include "heap/dependents.h"
#include "heap/heap.h"

namespace tenon::collectors {

// One worker's part in marking the whole heap while the world is stopped.
template <heap::Client Client>
class Marker : public evacuation::Tracer<Marker<Client>, Client> {
  using Base = evacuation::Tracer<Marker, Client>;
  using Offset = heap::Offset;

 public:
  using typename Base::Slot;

  Marker(const heap::Heap& heap, Client& client, const LiveMap& live,
         evacuation::LeafTable* leaves = nullptr)
      : Base(heap, client),
        heap_(heap),
        live_(live),
        leaves_(leaves),
        largest_ordinary_(heap.region_size() / 2) {}

  static bool Concerns(Offset target) {
    return target.value() >= heap::Heap::kBottom.count();
  }
  static bool MayDie(Offset target) { return Concerns(target); }
  void Prefetch(Offset target) const {
    live_.Prefetch(target);
    __builtin_prefetch(At(target).address().As());
  }
  [[gnu::always_inline]] void Visit(Slot* slot) {
    const Offset target = slot->Load(base_);
    if (live_.IsLive(target)) return;
    const heap::Object object = At(target);
    const auto shape = this->client_.ShapeOf(object.header().class_index());
    const Bytes size = shape.SizeOf(object);
    // A humongous object shares its regions with nothing, so one word will do.
    if (live_.TryMark(
            target, size > largest_ordinary_ ? Bytes(heap::kWordSize) : size)) {
      this->Scan(shape, object);
      heap::ForEachDependentRoot<Client>(
          shape, object, [this](Slot* root) { this->Push(root); });
    }
  }

  void BeforeRecord(heap::Object record) {
    if constexpr (heap::SharesLeaves<Client>) {
      if (leaves_ != nullptr) [[unlikely]] {
        Deduplicate(this->client_.SharedSlotOf(record));
      }
    }
  }

  void VisitRoot(Slot* root) {
    if (Concerns(root->Load(base_))) Visit(root);
  }
  Offset SurvivorOf(Offset object) const {
    return !Concerns(object) || live_.IsLive(object) ? object : Offset();
  }
  void Update(Slot* slot, Offset target) const { slot->Store(base_, target); }

 private:
  using Base::At;
  using Base::base_;

  // Whoever has pinned a leaf finds it again through its record.
  [[gnu::noinline]] void Deduplicate(Slot* slot) {
    const Offset leaf = slot == nullptr ? Offset() : slot->Load(base_);
    if (!Concerns(leaf) || heap_.RegionOf(leaf).is_pinned()) return;
    const Offset twin = leaves_->FindOrAdd(
        leaf, [this](Offset o) { return this->SizeAt(o); },
        [leaf] { return leaf; });
    if (!twin.is_null()) slot->Store(base_, twin);
  }

  const heap::Heap& heap_;
  const LiveMap& live_;
  evacuation::LeafTable* const leaves_;
  const Bytes largest_ordinary_;
};

}  // namespace tenon::collectors

#endif  // TENON_COLLECTORS_COMPACTION_MARKER_H_
