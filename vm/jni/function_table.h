// The parts of the JNI function table. Each file enters its own functions.

#ifndef TENON_VM_JNI_FUNCTION_TABLE_H_
#define TENON_VM_JNI_FUNCTION_TABLE_H_

#include <jni.h>

// As JNI's function names and types spell them.
#define TENON_FOR_EACH_JNI_PRIMITIVE(X) \
  X(Boolean, jboolean)                  \
  X(Byte, jbyte)                        \
  X(Char, jchar)                        \
  X(Short, jshort)                      \
  X(Int, jint)                          \
  X(Long, jlong)                        \
  X(Float, jfloat)                      \
  X(Double, jdouble)

namespace tenon::vm::jni {

using FunctionTable = JNINativeInterface_;

void AddArrayFunctions(FunctionTable& table);
void AddCallFunctions(FunctionTable& table);
void AddClassFunctions(FunctionTable& table);
void AddExceptionFunctions(FunctionTable& table);
void AddFieldFunctions(FunctionTable& table);
void AddObjectFunctions(FunctionTable& table);
void AddStringFunctions(FunctionTable& table);

}  // namespace tenon::vm::jni

#endif  // TENON_VM_JNI_FUNCTION_TABLE_H_
