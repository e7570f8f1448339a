// The functions that the JDK's libraries import from the VM and really call,
// but for those about loading libraries. See library_exports.cc and
// unbound_exports.cc for the others.

#include <jni.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <string>

#include "base/mutex.h"
#include "base/os_thread.h"
#include "vm/classes/class_loading.h"
#include "vm/jni/environment.h"
#include "vm/jni/libraries.h"
#include "vm/settings/messages.h"
#include "vm/settings/options.h"
#include "vm/threads/shutdown.h"

namespace tenon::vm::jni {
namespace {

// From text in the locale's encoding, which libjava knows.
jstring NewPlatformString(JNIEnv* env, const std::string& text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
    return env->NewStringUTF(text.c_str());
  }
  return reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(
      FindInLibjava("JNU_NewStringPlatform"))(env, text.c_str());
}

}  // namespace

extern "C" {

// For the launcher. Null, with nothing thrown, if there is no such class.
JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  const ThrowingScope vm(env);
  return vm.Give(TryLoadClass(vm.thread(), BootLoader(), name));
}

// Keys and values in turn.
JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  const auto& properties = options().properties;
  jobjectArray array =
      env->NewObjectArray(static_cast<jsize>(2 * properties.size()),
                          env->FindClass("java/lang/String"), nullptr);
  if (array == nullptr) return nullptr;
  jsize next = 0;
  for (const auto& [key, value] : properties) {
    for (const std::string* text : {&key, &value}) {
      jstring string = NewPlatformString(env, *text);
      if (string == nullptr) return nullptr;
      env->SetObjectArrayElement(array, next++, string);
    }
  }
  return array;
}

JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) {
  return env->NewStringUTF("/tmp");
}

// Java's Shutdown calls this before its hooks, for which the VM has no work.
JNIEXPORT void JVM_BeforeHalt() {}

JNIEXPORT void JVM_Halt(jint status) {
  Thread& thread = *Thread::Current();
  thread.BecomeRunning();
  Halt(thread, status);
}

JNIEXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*ignored*/) {
  return MonotonicNanoseconds();
}

JNIEXPORT jint JVM_ActiveProcessorCount() { return AvailableProcessors(); }

JNIEXPORT jboolean JVM_IsUseContainerSupport() {
  return resource_options().use_cgroup;
}

// Whether the process may use less than the whole machine.
JNIEXPORT jboolean JVM_IsContainerized() {
  return AvailableProcessors() < sysconf(_SC_NPROCESSORS_ONLN) ||
         AvailableMemory() < kPageSize * sysconf(_SC_PHYS_PAGES);
}

JNIEXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

JNIEXPORT char* JVM_NativePath(char* path) { return path; }

// libzip's locks.
JNIEXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }

JNIEXPORT void JVM_RawMonitorDestroy(void* monitor) {
  delete static_cast<std::recursive_mutex*>(monitor);
}

JNIEXPORT jint JVM_RawMonitorEnter(void* monitor) {
  static_cast<std::recursive_mutex*>(monitor)->lock();
  return JNI_OK;
}

JNIEXPORT void JVM_RawMonitorExit(void* monitor) {
  static_cast<std::recursive_mutex*>(monitor)->unlock();
}

// Unlike vsnprintf, returns -1 if the text was cut short.
JNIEXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format,
                            va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT int jio_vfprintf(FILE* stream, const char* format,
                           va_list arguments) {
  return PrintList(stream, format, arguments);
}

JNIEXPORT int jio_fprintf(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = PrintList(stream, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT int jio_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = PrintList(stdout, format, arguments);
  va_end(arguments);
  return length;
}

}  // extern "C"

}  // namespace tenon::vm::jni
