// The smallest language that uses all of the client contract.

#ifndef TENON_HEAP_TESTING_FAKE_CLIENT_H_
#define TENON_HEAP_TESTING_FAKE_CLIENT_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "heap/client.h"

namespace tenon::heap {

// An object is a header, an id, a length, and then that many bytes or slots. A
// reference's first slot is its referent. kEmpty is only a header.
enum class FakeClass : uint8_t {
  kEmpty = 1,
  kBytes,
  kRecord,
  kArray,
  kStrongReference,
  kSoftReference,
  kWeakReference,
  kFinalReference,
  kPhantomReference,
};

template <typename Slot>
class FakeShape {
 public:
  static constexpr size_t kBody = 16;

  explicit FakeShape(FakeClass klass) : class_(klass) {}

  static uint32_t& IdOf(Object object) { return *object.FieldAt<uint32_t>(8); }
  static uint32_t& LengthOf(Object object) {
    return *object.FieldAt<uint32_t>(12);
  }

  Bytes SizeFor(size_t length) const {
    if (class_ == FakeClass::kEmpty) return Bytes(kWordSize);
    return Bytes(AlignUp(
        kBody + length * (class_ == FakeClass::kBytes ? 1 : sizeof(Slot)),
        kWordSize));
  }
  void Initialize(Object object, uint32_t id, uint32_t length) const {
    object.set_header(Header::OfClass(static_cast<uint32_t>(class_)));
    if (class_ == FakeClass::kEmpty) return;
    IdOf(object) = id;
    LengthOf(object) = length;
  }

  ObjectKind kind() const {
    if (class_ <= FakeClass::kBytes) return ObjectKind::kLeaf;
    if (class_ == FakeClass::kRecord) return ObjectKind::kRecord;
    return class_ == FakeClass::kArray ? ObjectKind::kArray
                                       : ObjectKind::kReference;
  }
  Bytes SizeOf(Object object) const {
    return SizeFor(class_ == FakeClass::kEmpty ? 0 : LengthOf(object));
  }
  template <typename Visitor>
  void ForEachSlot(Object object, const Visitor& visit) const {
    const std::span<Slot> slots =
        Elements(object).subspan(class_ == FakeClass::kRecord ? 0 : 1);
    for (size_t i = slots.size(); i > 0; --i) visit(&slots[i - 1]);
  }
  static std::span<Slot> Elements(Object object) {
    return {object.FieldAt<Slot>(kBody), LengthOf(object)};
  }
  static Slot* Referent(Object object) { return object.FieldAt<Slot>(kBody); }
  ReferenceKind ReferenceKindOf(Object) const {
    return static_cast<ReferenceKind>(
        static_cast<int>(class_) -
        static_cast<int>(FakeClass::kStrongReference));
  }

 private:
  FakeClass class_;
};

// With one thread, the world is always stopped.
template <typename SlotType>
struct FakeClient {
  using Slot = SlotType;
  using Shape = FakeShape<Slot>;

  static constexpr size_t kRootPartitions = 4;

  static Shape ShapeOf(uint32_t class_index) {
    return Shape(static_cast<FakeClass>(class_index));
  }
  static bool IsClassIndex(uint32_t index) {
    return index != 0 &&
           index <= static_cast<uint32_t>(FakeClass::kPhantomReference);
  }

  // A text is a record of one slot, with this id.
  static constexpr uint32_t kTextId = UINT32_MAX;
  static Slot* SharedSlotOf(Object record) {
    return Shape::IdOf(record) == kTextId ? Shape::Elements(record).data()
                                          : nullptr;
  }

  static void WithWorldStopped(FunctionRef<void()> pause) { pause(); }
  void ForEachMutator(FunctionRef<void(MutatorState&)> visit) {
    for (MutatorState& mutator : mutators) visit(mutator);
  }

  static size_t CountRootPartitions() { return kRootPartitions; }
  void VisitRoots(size_t partition, FunctionRef<void(Slot*)> visit) {
    for (size_t i = partition; i < roots.size(); i += kRootPartitions) {
      visit(&roots[i]);
    }
  }
  void VisitWeakRoots(FunctionRef<bool(Slot*)> survives) {
    for (Slot& root : weak_roots) {
      if (!survives(&root)) root = {};
    }
  }

  void Enqueue(std::span<const Object> references) {
    for (const Object reference : references) {
      enqueued.push_back(Shape::IdOf(reference));
      reference.set_header(
          Header::OfClass(static_cast<uint32_t>(FakeClass::kStrongReference)));
    }
  }

  std::vector<MutatorState> mutators = std::vector<MutatorState>(1);
  std::vector<Slot> roots = std::vector<Slot>(64);
  std::vector<Slot> weak_roots = std::vector<Slot>(4);
  // The ids of the references that were handed over.
  std::vector<uint32_t> enqueued;
};

static_assert(Client<FakeClient<ScaledSlot>> &&
              Client<FakeClient<PointerSlot>>);

}  // namespace tenon::heap

#endif  // TENON_HEAP_TESTING_FAKE_CLIENT_H_
