// The JDK's native libraries that the VM opens itself.

#ifndef TENON_VM_JNI_LIBRARIES_H_
#define TENON_VM_JNI_LIBRARIES_H_

#include <string_view>

namespace tenon::vm::jni {

// Opens `file` in the JDK's lib folder. It is fatal if that fails.
void* OpenJdkLibrary(std::string_view file);

// Opens libjava at first need. Null if it has no such function.
void* FindInLibjava(const char* name);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_LIBRARIES_H_
