// JNI's functions on exceptions.

#include "base/check.h"
#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/strings.h"
#include "vm/settings/messages.h"
#include "vm/threads/java_thread.h"

namespace tenon::vm::jni {
namespace {

constinit KnownMethod print_stack_trace("java/lang/Throwable",
                                        "printStackTrace", "()V");

jint ThrowObject(JNIEnv* env, jthrowable throwable) {
  const RunningScope vm(env);
  const Ref object = Resolve(throwable);
  if (!object) return JNI_ERR;
  vm.thread().exception = object;
  return JNI_OK;
}

jint ThrowNew(JNIEnv* env, jclass klass, const char* text) {
  const ThrowingScope vm(env);
  Thread& thread = vm.thread();
  const Local message(thread,
                      text != nullptr ? NewString(thread, text) : nullptr);
  if (thread.has_exception()) return JNI_ERR;
  Throw(thread, ResolveClass(klass), message);
  return JNI_OK;
}

// Whether one is pending does not change when the collector moves it, so asking
// needs no transition.
jboolean ExceptionCheck(JNIEnv* env) {
  return Environment::Of(env).thread.has_exception();
}

jthrowable ExceptionOccurred(JNIEnv* env) {
  if (!ExceptionCheck(env)) return nullptr;
  const RunningScope vm(env);
  return vm.Give<jthrowable>(vm.thread().exception);
}

void ExceptionClear(JNIEnv* env) {
  const RunningScope vm(env);
  vm.thread().TakeException();
}

void ExceptionDescribe(JNIEnv* env) {
  const RunningScope vm(env);
  const StandardFloatScope standard;
  Thread& thread = vm.thread();
  const Local exception(thread, thread.TakeException());
  if (!exception) return;
  Print(stderr, "Exception in thread \"%s\" ",
        NameOfThread(thread.current).c_str());
  print_stack_trace.CallVirtual(thread, exception);
  if (thread.TakeException()) {
    Print(stderr, "%s\n", exception->klass()->ExternalName().c_str());
  }
}

void FatalError(JNIEnv* env, const char* message) {
  const RunningScope vm(env);
  Fatal("FATAL ERROR in native method: %s", message);
}

}  // namespace

void AddExceptionFunctions(FunctionTable& table) {
  table.Throw = ThrowObject;
  table.ThrowNew = ThrowNew;
  table.ExceptionCheck = ExceptionCheck;
  table.ExceptionOccurred = ExceptionOccurred;
  table.ExceptionClear = ExceptionClear;
  table.ExceptionDescribe = ExceptionDescribe;
  table.FatalError = FatalError;
}

}  // namespace tenon::vm::jni
