// Values whose type is known only at run time: the part of objects.h that
// loads, stores and boxes them.

#include <array>

#include "base/check.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm {
namespace {

constexpr size_t kFirstPrimitive = static_cast<size_t>(BasicType::kBoolean);

// In the order of BasicType.
constinit std::array boxes = {
    KnownClass("java/lang/Boolean"), KnownClass("java/lang/Character"),
    KnownClass("java/lang/Float"),   KnownClass("java/lang/Double"),
    KnownClass("java/lang/Byte"),    KnownClass("java/lang/Short"),
    KnownClass("java/lang/Integer"), KnownClass("java/lang/Long")};

// The value is a box's only field.
constexpr size_t kValueOffset = kHeaderSize;

}  // namespace

Slot LoadValue(Ref object, size_t offset, BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return Slot::Of(object.At<uint8_t>(offset));
    case BasicType::kByte:
      return Slot::Of(object.At<int8_t>(offset));
    case BasicType::kChar:
      return Slot::Of(object.At<uint16_t>(offset));
    case BasicType::kShort:
      return Slot::Of(object.At<int16_t>(offset));
    case BasicType::kInt:
    case BasicType::kFloat:
      return Slot::Of(object.At<int32_t>(offset));
    case BasicType::kLong:
    case BasicType::kDouble:
      return Slot::Of(object.At<int64_t>(offset));
    case BasicType::kReference:
      return Slot::Of(memory::Load(&object.At<HeapSlot>(offset)));
    case BasicType::kVoid:
      break;
  }
  TENON_UNREACHABLE();
}

void StoreValue(Ref object, size_t offset, BasicType type, Slot value) {
  switch (type) {
    case BasicType::kBoolean:
      object.At<uint8_t>(offset) = value.As<uint8_t>() & 1;
      return;
    case BasicType::kByte:
      object.At<uint8_t>(offset) = value.As<uint8_t>();
      return;
    case BasicType::kChar:
    case BasicType::kShort:
      object.At<uint16_t>(offset) = value.As<uint16_t>();
      return;
    case BasicType::kInt:
    case BasicType::kFloat:
      object.At<int32_t>(offset) = value.As<int32_t>();
      return;
    case BasicType::kLong:
    case BasicType::kDouble:
      object.At<int64_t>(offset) = value.As<int64_t>();
      return;
    case BasicType::kReference:
      return memory::Store(&object.At<HeapSlot>(offset), value.As<Ref>());
    case BasicType::kVoid:
      break;
  }
  TENON_UNREACHABLE();
}

Ref Box(Thread& thread, BasicType type, Slot value) {
  if (type == BasicType::kReference) return value.As<Ref>();
  if (type == BasicType::kVoid) return nullptr;
  Class* klass =
      boxes[static_cast<size_t>(type) - kFirstPrimitive].Initialize(thread);
  const Ref box = klass != nullptr ? NewInstance(thread, klass) : nullptr;
  if (box) StoreValue(box, kValueOffset, type, value);
  return box;
}

BasicType BoxedType(Ref object) {
  for (size_t i = 0; object && i < boxes.size(); ++i) {
    if (boxes[i].IfLoaded() == object.klass()) {
      return static_cast<BasicType>(kFirstPrimitive + i);
    }
  }
  return BasicType::kReference;
}

Slot Unbox(Ref box) { return LoadValue(box, kValueOffset, BoxedType(box)); }

}  // namespace tenon::vm
