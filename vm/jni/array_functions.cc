// JNI's functions on arrays and direct buffers.

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/steps.h"

namespace tenon::vm::jni {
namespace {

constinit KnownClass direct_buffer("sun/nio/ch/DirectBuffer");
constinit KnownMethod new_direct_byte_buffer("java/nio/DirectByteBuffer",
                                             "<init>", "(JJ)V");
constinit KnownField<int32_t> buffer_capacity("java/nio/Buffer", "capacity");

bool CheckIndex(Thread& thread, Ref array, jsize index) {
  if (index >= 0 && index < array.length()) return true;
  return ThrowIndexOutOfBounds(thread, index, array.length());
}

bool CheckRegion(Thread& thread, Ref array, jsize start, jsize length) {
  constexpr Throwable kKind = Throwable::kArrayIndexOutOfBoundsException;
  if (length < 0) {
    return ThrowFormatted(thread, kKind, "Length %d is negative", length);
  }
  if (start >= 0 && start <= array.length() - length) return true;
  return ThrowFormatted(
      thread, kKind, "Array region %d..%" PRId64 " out of bounds for length %d",
      start, int64_t{start} + length, array.length());
}

bool Accepts(Ref array, Ref element) {
  return !element || element.klass()->IsSubtypeOf(array.klass()->component);
}

template <typename T>
void CopyOut(Thread& thread, jarray array, jsize start, jsize count, T* to) {
  InSteps(thread, count, kBytesPerStep / sizeof(T), [&](size_t i, size_t n) {
    std::memcpy(to + i, &Resolve(array).Elements<T>()[start + i],
                n * sizeof(T));
  });
}

template <typename T>
void CopyIn(Thread& thread, jarray array, jsize start, jsize count,
            const T* from) {
  InSteps(thread, count, kBytesPerStep / sizeof(T), [&](size_t i, size_t n) {
    std::memcpy(&Resolve(array).Elements<T>()[start + i], from + i,
                n * sizeof(T));
  });
}

jsize GetArrayLength(JNIEnv* env, jarray array) {
  const RunningScope vm(env);
  return Resolve(array).length();
}

jobjectArray NewObjectArray(JNIEnv* env, jsize length, jclass component,
                            jobject initial) {
  const ThrowingScope vm(env);
  Thread& thread = vm.thread();
  const Local array(thread,
                    NewArrayOf(thread, ResolveClass(component), length));
  if (!array) return nullptr;
  // HotSpot does not check it, so libraries give any object and then overwrite
  // every element.
  if (const Local element(thread, Resolve(initial));
      element && Accepts(*array, *element)) {
    for (jsize i = 0; i < length; ++i) {
      SetElement(*array, i, *element);
      thread.Poll();
    }
  }
  return vm.Give<jobjectArray>(*array);
}

jobject GetObjectArrayElement(JNIEnv* env, jobjectArray array, jsize index) {
  const RunningScope vm(env);
  const Ref elements = Resolve(array);
  if (!CheckIndex(vm.thread(), elements, index)) return nullptr;
  return vm.Give(ElementAt(elements, index));
}

void SetObjectArrayElement(JNIEnv* env, jobjectArray array, jsize index,
                           jobject value) {
  const RunningScope vm(env);
  const Ref elements = Resolve(array);
  const Ref element = Resolve(value);
  if (!CheckIndex(vm.thread(), elements, index)) return;
  if (Accepts(elements, element)) {
    SetElement(elements, index, element);
  } else {
    ThrowArrayStore(vm.thread(), element.klass());
  }
}

template <typename Array, BasicType type>
Array NewPrimitiveArray(JNIEnv* env, jsize length) {
  const ThrowingScope vm(env);
  return vm.Give<Array>(NewArray(vm.thread(), type, length));
}

template <typename Array, typename T>
T* GetElements(JNIEnv* env, Array array, jboolean* is_copy) {
  const RunningScope vm(env);
  const jsize length = Resolve(array).length();
  // The extra byte gives an empty array an address.
  auto* copy = static_cast<T*>(std::malloc(length * sizeof(T) + 1));
  if (copy == nullptr) return ThrowOutOfMemory(vm.thread());
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  CopyOut(vm.thread(), array, 0, length, copy);
  return copy;
}

template <typename Array, typename T>
void ReleaseElements(JNIEnv* env, Array array, T* copy, jint mode) {
  if (mode != JNI_ABORT) {
    const RunningScope vm(env);
    CopyIn(vm.thread(), array, 0, Resolve(array).length(), copy);
  }
  if (mode != JNI_COMMIT) std::free(copy);
}

template <typename Array, typename T>
void GetRegion(JNIEnv* env, Array array, jsize start, jsize length, T* to) {
  const RunningScope vm(env);
  if (!CheckRegion(vm.thread(), Resolve(array), start, length)) return;
  CopyOut(vm.thread(), array, start, length, to);
}

template <typename Array, typename T>
void SetRegion(JNIEnv* env, Array array, jsize start, jsize length,
               const T* from) {
  const RunningScope vm(env);
  if (!CheckRegion(vm.thread(), Resolve(array), start, length)) return;
  CopyIn(vm.thread(), array, start, length, from);
}

// The array is pinned, so the collector need not wait for a critical section.
void* GetPrimitiveArrayCritical(JNIEnv* env, jarray array, jboolean* is_copy) {
  const RunningScope vm(env);
  const Ref object = Resolve(array);
  memory::Pin(vm.thread(), object);
  Environment::Of(env).critical_arrays.push_back(object);
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  return &object.At<char>(object.klass()->shape.size);
}

// Libraries release twice, first with JNI_COMMIT. The second must not take away
// the pin of a neighbour.
void ReleasePrimitiveArrayCritical(JNIEnv* env, jarray array,
                                   void* /*elements*/, jint /*mode*/) {
  const RunningScope vm(env);
  std::vector<Ref>& pinned = Environment::Of(env).critical_arrays;
  const auto found = std::find(pinned.rbegin(), pinned.rend(), Resolve(array));
  if (found == pinned.rend()) return;
  memory::Unpin(vm.thread(), std::exchange(*found, pinned.back()));
  pinned.pop_back();
}

jobject NewDirectByteBuffer(JNIEnv* env, void* address, jlong capacity) {
  const ThrowingScope vm(env);
  return vm.Give(new_direct_byte_buffer.New(
      vm.thread(), reinterpret_cast<int64_t>(address), int64_t{capacity}));
}

void* GetDirectBufferAddress(JNIEnv* env, jobject buffer) {
  const RunningScope vm(env);
  const Ref object = Resolve(buffer);
  if (!direct_buffer.HasInstance(object)) return nullptr;
  return reinterpret_cast<void*>(known::buffer_address.Get(object));
}

jlong GetDirectBufferCapacity(JNIEnv* env, jobject buffer) {
  const RunningScope vm(env);
  const Ref object = Resolve(buffer);
  return direct_buffer.HasInstance(object) ? buffer_capacity.Get(object) : -1;
}

}  // namespace

void AddArrayFunctions(FunctionTable& table) {
  table.GetArrayLength = GetArrayLength;
  table.NewObjectArray = NewObjectArray;
  table.GetObjectArrayElement = GetObjectArrayElement;
  table.SetObjectArrayElement = SetObjectArrayElement;
#define TENON_ADD(Name, type)                                                  \
  table.New##Name##Array = NewPrimitiveArray<type##Array, BasicType::k##Name>; \
  table.Get##Name##ArrayElements = GetElements;                                \
  table.Release##Name##ArrayElements = ReleaseElements;                        \
  table.Get##Name##ArrayRegion = GetRegion;                                    \
  table.Set##Name##ArrayRegion = SetRegion;
  TENON_FOR_EACH_JNI_PRIMITIVE(TENON_ADD)
#undef TENON_ADD
  table.GetPrimitiveArrayCritical = GetPrimitiveArrayCritical;
  table.ReleasePrimitiveArrayCritical = ReleasePrimitiveArrayCritical;
  table.NewDirectByteBuffer = NewDirectByteBuffer;
  table.GetDirectBufferAddress = GetDirectBufferAddress;
  table.GetDirectBufferCapacity = GetDirectBufferCapacity;
}

}  // namespace tenon::vm::jni
