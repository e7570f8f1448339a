// System.arraycopy.

#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/objects.h"
#include "vm/objects/steps.h"

namespace tenon::vm {
namespace {

std::string_view ElementName(const Class* array_class) {
  return array_class->component->is_primitive()
             ? array_class->component->name->view()
             : "object array";
}

void ThrowStore(Thread& thread, const std::string& problem) {
  Throw(thread, Throwable::kArrayStoreException, "arraycopy: " + problem);
}

[[gnu::cold]] void ThrowMismatch(Thread& thread, const Class* from,
                                 const Class* to) {
  if (!from->is_array() || !to->is_array()) {
    return ThrowStore(
        thread,
        absl::StrCat(from->is_array() ? "destination" : "source", " type ",
                     (from->is_array() ? to : from)->ExternalName(),
                     " is not an array"));
  }
  ThrowStore(thread,
             absl::StrCat("type mismatch: can not copy ", ElementName(from),
                          "[] into ", ElementName(to), "[]"));
}

[[gnu::cold]] void ThrowBounds(Thread& thread, Ref from, int64_t from_index,
                               Ref to, int64_t to_index, int64_t length) {
  const auto outside = [](const char* what, int64_t index, Ref array) {
    return absl::StrCat("arraycopy: ", what, " index ", index,
                        " out of bounds for ", ElementName(array.klass()), "[",
                        array.length(), "]");
  };
  std::string message;
  if (from_index < 0) {
    message = outside("source", from_index, from);
  } else if (to_index < 0) {
    message = outside("destination", to_index, to);
  } else if (length < 0) {
    message = absl::StrCat("arraycopy: length ", length, " is negative");
  } else if (from_index + length > from.length()) {
    message = outside("last source", from_index + length, from);
  } else {
    message = outside("last destination", to_index + length, to);
  }
  Throw(thread, Throwable::kArrayIndexOutOfBoundsException, message);
}

[[gnu::cold]] void ThrowBadElement(Thread& thread, const Class* from,
                                   const Class* to) {
  if (!to->IsSubtypeOf(from)) {
    return ThrowStore(thread, absl::StrCat("type mismatch: can not copy ",
                                           from->ExternalName(), "[] into ",
                                           to->ExternalName(), "[]"));
  }
  ThrowStore(thread,
             absl::StrCat("element type mismatch: can not cast one of the "
                          "elements of ",
                          from->ExternalName(),
                          "[] to the type of the destination array, ",
                          to->ExternalName()));
}

}  // namespace

void CopyArray(Thread& thread, Handle from, int32_t from_index, Handle to,
               int32_t to_index, int32_t length) {
  if (!from || !to) {
    Throw(thread, Throwable::kNullPointerException);
    return;
  }
  const Class* from_class = from->klass();
  const Class* to_class = to->klass();
  const bool references =
      from_class->shape.kind == Shape::Kind::kReferenceArray &&
      to_class->shape.kind == Shape::Kind::kReferenceArray;
  if (!references && (from_class != to_class || !from_class->is_array())) {
    return ThrowMismatch(thread, from_class, to_class);
  }
  if ((from_index | to_index | length) < 0 ||
      length > from->length() - from_index ||
      length > to->length() - to_index) {
    return ThrowBounds(thread, *from, from_index, *to, to_index, length);
  }

  const Shape& shape = from_class->shape;
  if (from_class == to_class || from_class->IsSubtypeOf(to_class)) {
    const auto copy = [&](size_t first, size_t count) {
      const auto place = [&](Ref array, size_t index) {
        return array.address() +
               Bytes(shape.size + ((index + first) << shape.element_shift));
      };
      if (references) {
        memory::CopyReferences(place(*from, from_index).As<HeapSlot>(),
                               place(*to, to_index).As<HeapSlot>(), count);
      } else {
        std::memmove(place(*to, to_index).As(), place(*from, from_index).As(),
                     count << shape.element_shift);
      }
    };
    return InSteps(thread, length, ElementsPerStep(shape), copy,
                   *from == *to && to_index > from_index ? Direction::kDown
                                                         : Direction::kUp);
  }
  for (int32_t i = 0; i < length; ++i) {
    const Ref element = ElementAt(*from, from_index + i);
    if (element && !element.klass()->IsSubtypeOf(to_class->component)) {
      return ThrowBadElement(thread, from_class->component,
                             to_class->component);
    }
    SetElement(*to, to_index + i, element);
    thread.Poll();
  }
}

}  // namespace tenon::vm
