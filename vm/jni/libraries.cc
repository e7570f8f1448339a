// Native libraries: the VM's own needs, and the exports through which Java's
// NativeLibraries loads all others.

#include "vm/jni/libraries.h"

#include <dlfcn.h>

#include <cerrno>
#include <string>

#include "base/check.h"
#include "base/float_mode.h"
#include "base/os_thread.h"
#include "base/virtual_memory.h"
#include "vm/jni/environment.h"
#include "vm/objects/exceptions.h"
#include "vm/settings/class_options.h"

namespace tenon::vm::jni {
namespace {

std::string InJdkLib(std::string_view file) {
  return (class_options().java_home + "/lib/").append(file);
}

// Java reads resources through libjimage's mapping of the image if the VM has
// opened it there. If not, it starts up all of NIO to map the file itself.
void OpenImageIn(void* libjimage) {
  const auto open = reinterpret_cast<void* (*)(const char*, jint*)>(
      dlsym(libjimage, "JIMAGE_Open"));
  const std::string path = InJdkLib("modules");
  // It does not notice if its mapping fails.
  if (AddressSpaceLimit() && !VirtualMemory::MapFile(path.c_str()) &&
      errno == ENOMEM) {
    ExitForLackOfMemory("the JDK's runtime image");
  }
  jint error = 0;
  if (open != nullptr) open(path.c_str(), &error);
}

}  // namespace

void* OpenJdkLibrary(std::string_view file) {
  void* library = dlopen(InJdkLib(file).c_str(), RTLD_LAZY);
  if (library == nullptr) Fatal("cannot load the JDK's %s", dlerror());
  return library;
}

void* FindInLibjava(const char* name) {
  static void* const libjava = OpenJdkLibrary("libjava.so");
  return dlsym(libjava, name);
}

extern "C" {

JNIEXPORT void* JVM_LoadLibrary(const char* path, jboolean must_succeed) {
  void* library = dlopen(path, RTLD_LAZY);
  // The constructor that -ffast-math links in turns subnormal numbers off.
  EnsureStandardFloatMode();
  if (library != nullptr) {
    if (std::string_view(path).ends_with("/libjimage.so")) OpenImageIn(library);
  } else if (must_succeed) {
    const std::string message = std::string(path) + ": " + dlerror();
    const ThrowingScope vm(*Thread::Current());
    Throw(vm.thread(), Throwable::kUnsatisfiedLinkError, message);
  }
  return library;
}

JNIEXPORT void JVM_UnloadLibrary(void* library) {
  dlclose(library);
  EnsureStandardFloatMode();
}

JNIEXPORT void* JVM_FindLibraryEntry(void* library, const char* name) {
  return dlsym(library, name);
}

JNIEXPORT void* JVM_LoadZipLibrary() { return OpenJdkLibrary("libzip.so"); }

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return IsSupportedVersion(version);
}

JNIEXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }

}  // extern "C"

}  // namespace tenon::vm::jni
