// JNI's access to fields. A jfieldID is a Field*.

#include <atomic>
#include <type_traits>

#include "vm/core/special_accesses.h"
#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"

namespace tenon::vm::jni {
namespace {

const Field& FieldOf(jfieldID id) { return *reinterpret_cast<Field*>(id); }

template <typename T>
T Read(const RunningScope& vm, Ref object, const Field& field) {
  if constexpr (std::is_same_v<T, jobject>) {
    return vm.Give(memory::Load(&object.At<HeapSlot>(field.offset),
                                AccessTo(object, field.offset)));
  } else {
    return object.At<std::atomic<T>>(field.offset)
        .load(std::memory_order_acquire);
  }
}

template <typename T>
void Write(Ref object, const Field& field, T value) {
  if constexpr (std::is_same_v<T, jobject>) {
    memory::Store(&object.At<HeapSlot>(field.offset), Resolve(value),
                  AccessTo(object, field.offset));
  } else {
    if constexpr (std::is_same_v<T, jboolean>) value &= 1;  // As putfield does.
    object.At<std::atomic<T>>(field.offset)
        .store(value, std::memory_order_release);
  }
  if (field.Is(classfile::kAccVolatile)) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }
}

template <typename T>
T GetField(JNIEnv* env, jobject object, jfieldID id) {
  const RunningScope vm(env);
  return Read<T>(vm, Resolve(object), FieldOf(id));
}

template <typename T>
void SetField(JNIEnv* env, jobject object, jfieldID id, T value) {
  const RunningScope vm(env);
  Write(Resolve(object), FieldOf(id), value);
}

template <typename T>
T GetStaticField(JNIEnv* env, jclass /*klass*/, jfieldID id) {
  const RunningScope vm(env);
  return Read<T>(vm, MirrorOf(FieldOf(id).holder), FieldOf(id));
}

template <typename T>
void SetStaticField(JNIEnv* env, jclass /*klass*/, jfieldID id, T value) {
  const RunningScope vm(env);
  Write(MirrorOf(FieldOf(id).holder), FieldOf(id), value);
}

}  // namespace

void AddFieldFunctions(FunctionTable& table) {
#define TENON_ADD(Name, type)                    \
  table.Get##Name##Field = GetField;             \
  table.Set##Name##Field = SetField;             \
  table.GetStatic##Name##Field = GetStaticField; \
  table.SetStatic##Name##Field = SetStaticField;
  TENON_FOR_EACH_JNI_PRIMITIVE(TENON_ADD)
  TENON_ADD(Object, jobject)
#undef TENON_ADD
}

}  // namespace tenon::vm::jni
