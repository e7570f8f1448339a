// JNI's functions on strings. Characters are always handed out as a copy, as
// most strings are not stored in UTF-16.

#include <algorithm>
#include <cstdlib>

#include "classfile/modified_utf8.h"
#include "vm/jni/environment.h"
#include "vm/jni/function_table.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"

namespace tenon::vm::jni {
namespace {

// Calls `use` with the span of the characters, in whichever form they have.
template <typename Use>
auto WithChars(jstring string, const Use& use) {
  const StringChars chars(Resolve(string));
  return chars.is_latin1() ? use(chars.latin1()) : use(chars.utf16());
}

template <typename Use>
void WithRegion(JNIEnv* env, jstring string, jsize start, jsize length,
                const Use& use) {
  const RunningScope vm(env);
  WithChars(string, [&](auto chars) {
    if (start < 0 || length < 0 || start > std::ssize(chars) - length) {
      Throw(vm.thread(), Throwable::kStringIndexOutOfBoundsException);
    } else {
      use(chars.subspan(start, length));
    }
  });
}

// With room for a terminator. Null if it throws.
template <typename T>
T* AllocateCopy(Thread& thread, size_t length, jboolean* is_copy) {
  auto* copy = static_cast<T*>(std::malloc((length + 1) * sizeof(T)));
  if (copy == nullptr) return ThrowOutOfMemory(thread);
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return copy;
}

template <typename T>
void ReleaseCopy(JNIEnv* /*env*/, jstring /*string*/, const T* copy) {
  std::free(const_cast<T*>(copy));
}

jstring NewStringFromUtf16(JNIEnv* env, const jchar* chars, jsize length) {
  const ThrowingScope vm(env);
  if (length < 0) {
    return ThrowFormatted(vm.thread(), Throwable::kNegativeArraySizeException,
                          "%d", length);
  }
  return vm.Give<jstring>(NewString(vm.thread(), std::span(chars, length)));
}

jstring NewStringUtf(JNIEnv* env, const char* text) {
  if (text == nullptr) return nullptr;
  const ThrowingScope vm(env);
  return vm.Give<jstring>(NewString(vm.thread(), text));
}

jsize GetStringLength(JNIEnv* env, jstring string) {
  const RunningScope vm(env);
  return StringChars(Resolve(string)).length();
}

jlong GetStringUtfLengthAsLong(JNIEnv* env, jstring string) {
  const RunningScope vm(env);
  return static_cast<jlong>(WithChars(
      string, [](auto chars) { return classfile::EncodedLength(chars); }));
}

jsize GetStringUtfLength(JNIEnv* env, jstring string) {
  return static_cast<jsize>(
      std::min<jlong>(GetStringUtfLengthAsLong(env, string), INT32_MAX - 1));
}

const jchar* GetStringChars(JNIEnv* env, jstring string, jboolean* is_copy) {
  const RunningScope vm(env);
  return WithChars(string, [&](auto chars) {
    auto* copy = AllocateCopy<jchar>(vm.thread(), chars.size(), is_copy);
    if (copy != nullptr) *std::ranges::copy(chars, copy).out = 0;
    return copy;
  });
}

const char* GetStringUtfChars(JNIEnv* env, jstring string, jboolean* is_copy) {
  if (string == nullptr) return nullptr;
  const RunningScope vm(env);
  return WithChars(string, [&](auto chars) {
    auto* copy = AllocateCopy<char>(vm.thread(),
                                    classfile::EncodedLength(chars), is_copy);
    if (copy != nullptr) *classfile::Encode(chars, copy) = '\0';
    return copy;
  });
}

void GetStringRegion(JNIEnv* env, jstring string, jsize start, jsize length,
                     jchar* to) {
  WithRegion(env, string, start, length,
             [to](auto chars) { std::ranges::copy(chars, to); });
}

void GetStringUtfRegion(JNIEnv* env, jstring string, jsize start, jsize length,
                        char* to) {
  WithRegion(env, string, start, length, [to](auto chars) {
    if (to != nullptr) *classfile::Encode(chars, to) = '\0';
  });
}

}  // namespace

void AddStringFunctions(FunctionTable& table) {
  table.NewString = NewStringFromUtf16;
  table.NewStringUTF = NewStringUtf;
  table.GetStringLength = GetStringLength;
  table.GetStringUTFLength = GetStringUtfLength;
  table.GetStringUTFLengthAsLong = GetStringUtfLengthAsLong;
  table.GetStringChars = GetStringChars;
  table.ReleaseStringChars = ReleaseCopy;
  table.GetStringCritical = GetStringChars;
  table.ReleaseStringCritical = ReleaseCopy;
  table.GetStringUTFChars = GetStringUtfChars;
  table.ReleaseStringUTFChars = ReleaseCopy;
  table.GetStringRegion = GetStringRegion;
  table.GetStringUTFRegion = GetStringUtfRegion;
}

}  // namespace tenon::vm::jni
