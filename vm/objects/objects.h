// Making objects, and the operations that every object has.

#ifndef TENON_VM_OBJECTS_OBJECTS_H_
#define TENON_VM_OBJECTS_OBJECTS_H_

#include <cstdint>
#include <span>

#include "vm/core/handle.h"
#include "vm/core/metadata.h"
#include "vm/core/pinned_fields.h"
#include "vm/memory/memory.h"

namespace tenon::vm {

// All of these return null if they throw.

// Zeroed memory with the header of `klass`.
Ref Allocate(Thread& thread, const Class* klass, Bytes size);

// The class is concrete, and the caller has seen to its initialisation.
Ref NewInstance(Thread& thread, Class* klass);
Ref NewArray(Thread& thread, Class* array_class, int32_t length);
Ref NewArray(Thread& thread, BasicType primitive, int32_t length);
Ref NewArrayOf(Thread& thread, Class* component, int32_t length);
Ref NewMultiArray(Thread& thread, Class* array_class,
                  std::span<const int32_t> lengths);
Ref NewByteArray(Thread& thread, std::span<const uint8_t> bytes);
// An instance, or a short array of `length` elements. If the heap is full it
// returns null, and neither throws nor runs Java.
Ref TryNew(Thread& thread, const Class* klass, int32_t length = 0);
// Object.clone, with its check.
Ref Clone(Thread& thread, Handle object);

// What Object's constructor does if the class has_finalizer.
void RegisterFinalizer(Thread& thread, Ref object);

// System.arraycopy, with its checks.
void CopyArray(Thread& thread, Handle from, int32_t from_index, Handle to,
               int32_t to_index, int32_t length);

Bytes SizeOfObject(Ref object);

inline Class* ClassOfMirror(Ref mirror) {
  return mirror.At<Class*>(pinned::kMirrorClass);
}
inline Ref MirrorOf(const Class* klass) { return klass->mirror->Get(); }

// Unchecked access to an array of references.
inline Ref ElementAt(Ref array, int32_t index) {
  return memory::Load(array.ElementSlot(index));
}
inline void SetElement(Ref array, int32_t index, Ref value) {
  memory::Store(array.ElementSlot(index), value);
}

// A value of any type in an object, as a field or an element.
Slot LoadValue(Ref object, size_t offset, BasicType type);
void StoreValue(Ref object, size_t offset, BasicType type, Slot value);

// A new box. A reference is returned as it is, and void as null.
Ref Box(Thread& thread, BasicType type, Slot value);
// What the object is a box of, or kReference if it is none or is null.
BasicType BoxedType(Ref object);
Slot Unbox(Ref box);

}  // namespace tenon::vm

#endif  // TENON_VM_OBJECTS_OBJECTS_H_
