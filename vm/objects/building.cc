#include "vm/objects/building.h"

#include <algorithm>

#include "vm/objects/objects.h"
#include "vm/objects/strings.h"

namespace tenon::vm {

ObjectBuilder::ObjectBuilder(Thread& thread, KnownClass& klass)
    : thread_(thread), object_(thread) {
  if (Class* initialized = klass.Initialize(thread)) {
    object_ = NewInstance(thread, initialized);
  }
}

Ref NewFilledArray(Thread& thread, KnownClass& component, size_t length,
                   FunctionRef<Ref(size_t)> element) {
  Class* loaded = component.Load(thread);
  if (loaded == nullptr) return nullptr;
  const Local array(thread,
                    NewArrayOf(thread, loaded, static_cast<int32_t>(length)));
  if (!array) return nullptr;
  for (size_t i = 0; i < length; ++i) {
    const Ref value = element(i);
    if (thread.has_exception()) return nullptr;
    SetElement(*array, static_cast<int32_t>(i), value);
  }
  return *array;
}

Ref NewClassArray(Thread& thread, std::span<Class* const> classes) {
  return NewFilledArray(thread, known::klass, classes.size(),
                        [&](size_t i) { return MirrorOf(classes[i]); });
}

Ref NewStringArray(Thread& thread, std::span<const std::string_view> texts) {
  return NewFilledArray(thread, known::string, texts.size(),
                        [&](size_t i) { return NewString(thread, texts[i]); });
}

Ref NewAttributeBytes(Thread& thread, classfile::ByteSpan attribute) {
  if (attribute.data() == nullptr) return nullptr;
  return NewByteArray(thread, attribute);
}

Ref InternUtf8At(Thread& thread, const Class* holder, uint16_t index) {
  if (index == 0) return nullptr;
  return InternString(thread, holder->pool().Utf8At(index));
}

Ref MirrorOrNull(const Class* klass) {
  return klass != nullptr ? MirrorOf(klass) : nullptr;
}

std::string InternalNameOf(Ref string) {
  std::string name = ToUtf8(string);
  std::ranges::replace(name, '.', '/');
  return name;
}

}  // namespace tenon::vm
