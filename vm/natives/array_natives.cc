// java.lang.reflect.Array.

#include <optional>
#include <vector>

#include "classfile/names.h"
#include "vm/classes/class_loading.h"
#include "vm/natives/tables.h"
#include "vm/objects/building.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/widening.h"

namespace tenon::vm {
namespace {

// The class of the elements, or null if it throws.
Class* ComponentOf(Thread& thread, Ref array) {
  if (!array) return Throw(thread, Throwable::kNullPointerException);
  if (!array.klass()->is_array()) {
    return Throw(thread, Throwable::kIllegalArgumentException,
                 "Argument is not an array");
  }
  return array.klass()->component;
}

Class* PrimitiveComponentOf(Thread& thread, Ref array) {
  Class* component = ComponentOf(thread, array);
  if (component == nullptr || component->is_primitive()) return component;
  return Throw(thread, Throwable::kIllegalArgumentException,
               "Argument is not an array of primitive type");
}

bool CheckIndex(Thread& thread, Ref array, int32_t index) {
  if (index >= 0 && index < array.length()) return true;
  return Throw(thread, Throwable::kArrayIndexOutOfBoundsException);
}

size_t OffsetOf(BasicType type, int32_t index) {
  return ArrayBaseOffset(SizeOf(type)) +
         static_cast<size_t>(index) * SizeOf(type);
}

void StoreWidened(Thread& thread, Ref array, int32_t index, Slot value,
                  BasicType from) {
  if (!CheckIndex(thread, array, index)) return;
  const BasicType to = array.klass()->component->type;
  if (const std::optional<Slot> widened = Widen(thread, value, from, to)) {
    StoreValue(array, OffsetOf(to, index), to, *widened);
  }
}

int32_t GetLength(Thread& thread, Ref array) {
  return ComponentOf(thread, array) != nullptr ? array.length() : 0;
}

Ref Get(Thread& thread, Ref array, int32_t index) {
  const Class* component = ComponentOf(thread, array);
  if (component == nullptr || !CheckIndex(thread, array, index)) return nullptr;
  const BasicType type = component->type;
  return Box(thread, type, LoadValue(array, OffsetOf(type, index), type));
}

void Set(Thread& thread, Ref array, int32_t index, Ref value) {
  const Class* component = ComponentOf(thread, array);
  if (component == nullptr) return;
  if (component->is_primitive()) {
    if (!value) {
      Throw(thread, Throwable::kIllegalArgumentException);
      return;
    }
    const BasicType boxed = BoxedType(value);
    StoreWidened(thread, array, index,
                 boxed == BasicType::kReference ? Slot() : Unbox(value), boxed);
    return;
  }
  if (!CheckIndex(thread, array, index)) return;
  if (value && !value.klass()->IsSubtypeOf(component)) {
    Throw(thread, Throwable::kIllegalArgumentException,
          "array element type mismatch");
    return;
  }
  SetElement(array, index, value);
}

// getInt and its kin differ only in their descriptors.
Slot GetPrimitive(Thread& thread, Method* method, Slot* arguments) {
  const Ref array = arguments[0].As<Ref>();
  const int32_t index = arguments[1].As<int32_t>();
  const Class* component = PrimitiveComponentOf(thread, array);
  if (component == nullptr || !CheckIndex(thread, array, index)) return {};
  const BasicType type = component->type;
  return Widen(thread, LoadValue(array, OffsetOf(type, index), type), type,
               method->info->result_type)
      .value_or(Slot());
}

template <BasicType type>
Slot SetPrimitive(Thread& thread, Method* /*method*/, Slot* arguments) {
  const Ref array = arguments[0].As<Ref>();
  if (PrimitiveComponentOf(thread, array) != nullptr) {
    StoreWidened(thread, array, arguments[1].As<int32_t>(), arguments[2], type);
  }
  return {};
}

// The class with one more dimension than `element` for each of `lengths`.
Class* ArrayClassFor(Thread& thread, Class* element,
                     std::span<const int32_t> lengths) {
  if (element == nullptr) {
    return Throw(thread, Throwable::kNullPointerException);
  }
  if (lengths.empty() || lengths.size() > classfile::kMaxArrayDimensions) {
    return Throw(thread, Throwable::kIllegalArgumentException);
  }
  for (const int32_t length : lengths) {
    if (length < 0) {
      return ThrowFormatted(thread, Throwable::kNegativeArraySizeException,
                            "%d", length);
    }
  }
  size_t dimensions = lengths.size();
  for (Class* c = element; c->is_array(); c = c->component) ++dimensions;
  if (element->type == BasicType::kVoid ||
      dimensions > classfile::kMaxArrayDimensions) {
    return Throw(thread, Throwable::kIllegalArgumentException);
  }
  Class* klass = element;
  for (size_t i = 0; i < lengths.size() && klass != nullptr; ++i) {
    klass = ArrayClassOf(thread, klass);
  }
  return klass;
}

Ref NewOneDimension(Thread& thread, Class* element, int32_t length) {
  Class* klass = ArrayClassFor(thread, element, {&length, 1});
  return klass != nullptr ? NewArray(thread, klass, length) : nullptr;
}

Ref NewDimensions(Thread& thread, Class* element, Ref dimensions) {
  if (!dimensions) return Throw(thread, Throwable::kNullPointerException);
  const std::span<const int32_t> in_heap = dimensions.Elements<int32_t>();
  const std::vector<int32_t> lengths(in_heap.begin(), in_heap.end());
  Class* klass = ArrayClassFor(thread, element, lengths);
  return klass != nullptr ? NewMultiArray(thread, klass, lengths) : nullptr;
}

constexpr NativeEntry kArray[] = {
    {"newArray", kNative<NewOneDimension>},
    {"multiNewArray", kNative<NewDimensions>},
    {"getLength", kNative<GetLength>},
    {"get", kNative<Get>},
    {"getBoolean", GetPrimitive},
    {"getByte", GetPrimitive},
    {"getChar", GetPrimitive},
    {"getShort", GetPrimitive},
    {"getInt", GetPrimitive},
    {"getLong", GetPrimitive},
    {"getFloat", GetPrimitive},
    {"getDouble", GetPrimitive},
    {"set", kNative<Set>},
    {"setBoolean", SetPrimitive<BasicType::kBoolean>},
    {"setByte", SetPrimitive<BasicType::kByte>},
    {"setChar", SetPrimitive<BasicType::kChar>},
    {"setShort", SetPrimitive<BasicType::kShort>},
    {"setInt", SetPrimitive<BasicType::kInt>},
    {"setLong", SetPrimitive<BasicType::kLong>},
    {"setFloat", SetPrimitive<BasicType::kFloat>},
    {"setDouble", SetPrimitive<BasicType::kDouble>},
};

constexpr NativeClass kClasses[] = {{"java/lang/reflect/Array", kArray}};

}  // namespace

std::span<const NativeClass> ArrayNatives() { return kClasses; }

}  // namespace tenon::vm
