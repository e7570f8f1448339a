// JNI's functions on references, on any object, and on monitors.

#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jni {
namespace {

// Local references grow on demand, so there is always room.
jint EnsureLocalCapacity(JNIEnv* /*env*/, jint capacity) {
  return capacity >= 0 ? JNI_OK : JNI_ERR;
}

jint PushLocalFrame(JNIEnv* env, jint capacity) {
  if (capacity < 0) return JNI_ERR;
  Environment::Of(env).locals.PushFrame();
  return JNI_OK;
}

jobject PopLocalFrame(JNIEnv* env, jobject survivor) {
  const RunningScope vm(env);
  const Ref object = Resolve(survivor);
  Environment::Of(env).locals.PopFrame();
  return vm.Give(object);
}

jobject NewLocalRef(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  return vm.Give(Resolve(reference));
}

void DeleteLocalRef(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  LocalReferences::Delete(reference);
}

template <ReferenceKind kind>
jobject NewGlobalRef(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  return NewGlobalReference(Resolve(reference), kind);
}

void DeleteGlobalRef(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  DeleteGlobalReference(reference);
}

jobjectRefType GetObjectRefType(JNIEnv* /*env*/, jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  switch (KindOf(reference)) {
    case ReferenceKind::kLocal:
    case ReferenceKind::kBorrowed:
      return JNILocalRefType;
    case ReferenceKind::kGlobal:
      return JNIGlobalRefType;
    case ReferenceKind::kWeak:
      return JNIWeakGlobalRefType;
  }
  return JNIInvalidRefType;
}

jboolean IsSameObject(JNIEnv* env, jobject first, jobject second) {
  const RunningScope vm(env);
  return Peek(first) == Peek(second);
}

jclass GetObjectClass(JNIEnv* env, jobject object) {
  const RunningScope vm(env);
  return vm.Give(Resolve(object).klass());
}

jboolean IsInstanceOf(JNIEnv* env, jobject reference, jclass klass) {
  const RunningScope vm(env);
  const Ref object = Resolve(reference);
  return !object || object.klass()->IsSubtypeOf(ResolveClass(klass));
}

jboolean IsVirtualThread(JNIEnv* env, jobject object) {
  const RunningScope vm(env);
  return IsVirtual(Resolve(object));
}

jint MonitorEnter(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  const Ref object = Resolve(reference);
  if (!object) {
    Throw(vm.thread(), Throwable::kNullPointerException);
    return JNI_ERR;
  }
  LockObjectUnstructured(vm.thread(), object);
  return JNI_OK;
}

jint MonitorExit(JNIEnv* env, jobject reference) {
  const RunningScope vm(env);
  const Ref object = Resolve(reference);
  if (!object) {
    Throw(vm.thread(), Throwable::kNullPointerException);
    return JNI_ERR;
  }
  return UnlockObjectUnstructured(vm.thread(), object) ? JNI_OK : JNI_ERR;
}

}  // namespace

void AddObjectFunctions(FunctionTable& table) {
  table.EnsureLocalCapacity = EnsureLocalCapacity;
  table.PushLocalFrame = PushLocalFrame;
  table.PopLocalFrame = PopLocalFrame;
  table.NewLocalRef = NewLocalRef;
  table.DeleteLocalRef = DeleteLocalRef;
  table.NewGlobalRef = NewGlobalRef<ReferenceKind::kGlobal>;
  table.DeleteGlobalRef = DeleteGlobalRef;
  table.NewWeakGlobalRef = NewGlobalRef<ReferenceKind::kWeak>;
  table.DeleteWeakGlobalRef = DeleteGlobalRef;
  table.GetObjectRefType = GetObjectRefType;
  table.IsSameObject = IsSameObject;
  table.GetObjectClass = GetObjectClass;
  table.IsInstanceOf = IsInstanceOf;
  table.IsVirtualThread = IsVirtualThread;
  table.MonitorEnter = MonitorEnter;
  table.MonitorExit = MonitorExit;
}

}  // namespace tenon::vm::jni
