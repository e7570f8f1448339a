// The functions that describe a class, or change it.

#include <span>
#include <string>
#include <vector>

#include "vm/agents/merged_pool.h"
#include "vm/agents/redefinition.h"
#include "vm/classes/class_loading.h"
#include "vm/debugging/breakpoints.h"
#include "vm/debugging/methods.h"
#include "vm/jni/method_ids.h"
#include "vm/jvmti/request.h"

namespace tenon::vm::jvmti {
namespace {

using agents::Redefinition;

bool IsPrepared(const Class& klass) {
  return klass.file == nullptr || klass.state != ClassState::kLoaded;
}

// A hidden class has a dot before its suffix.
std::string SignatureOf(Class& klass) {
  std::string signature = klass.Descriptor();
  if (const size_t plus = signature.rfind('+');
      klass.bottom()->is_hidden && plus != signature.npos) {
    signature[plus] = '.';
  }
  return signature;
}

jvmtiError GetClassSignature(const Request& /*request*/, Class* klass,
                             char** signature, char** generic) {
  if (klass == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  const uint16_t index =
      klass->file != nullptr ? klass->file->reflection().signature_index : 0;
  GiveText(SignatureOf(*klass), signature);
  GiveText(index != 0 ? klass->pool().Utf8At(index) : "", generic);
  return JVMTI_ERROR_NONE;
}

jint StatusOf(const Class& klass) {
  constexpr jint kLinked =
      JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED;
  if (klass.is_primitive()) return JVMTI_CLASS_STATUS_PRIMITIVE;
  if (klass.is_array()) return JVMTI_CLASS_STATUS_ARRAY;
  switch (klass.state) {
    case ClassState::kLoaded:
      return 0;
    case ClassState::kFailed:
      return kLinked | JVMTI_CLASS_STATUS_ERROR;
    case ClassState::kInitialized:
      return kLinked | JVMTI_CLASS_STATUS_INITIALIZED;
    default:
      return kLinked;
  }
}

jvmtiError GetClassStatus(const Request& /*request*/, Class* klass,
                          jint* status) {
  *status = StatusOf(*klass);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetSourceFileName(const Request& /*request*/, Class* klass,
                             char** name) {
  GiveText(klass->file != nullptr ? klass->file->source_file() : "", name);
  return *name != nullptr ? JVMTI_ERROR_NONE : JVMTI_ERROR_ABSENT_INFORMATION;
}

jvmtiError GetSourceDebugExtension(const Request& /*request*/, Class* klass,
                                   char** text) {
  if (klass->file == nullptr || klass->file->source_debug_extension.empty()) {
    return JVMTI_ERROR_ABSENT_INFORMATION;
  }
  const classfile::ByteSpan bytes = klass->file->source_debug_extension;
  *text = NewText({Address(bytes.data()).As<char>(), bytes.size()});
  return JVMTI_ERROR_NONE;
}

jvmtiError GetClassModifiers(const Request& /*request*/, Class* klass,
                             jint* modifiers) {
  *modifiers =
      ModifiersOf(klass) |
      (klass->file != nullptr ? klass->flags & classfile::kAccSuper : 0);
  return JVMTI_ERROR_NONE;
}

jvmtiError GetClassMethods(const Request& /*request*/, Class* klass,
                           jint* count, jmethodID** result) {
  if (!IsPrepared(*klass)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  debugging::NoteMethodsOf(*klass);
  std::vector<jmethodID> methods;
  methods.reserve(klass->methods.size());
  for (const Method& method : klass->methods) {
    methods.push_back(jni::IdOf(&method));
  }
  return GiveArray(methods, count, result);
}

jvmtiError GetClassFields(const Request& /*request*/, Class* klass, jint* count,
                          jfieldID** result) {
  if (!IsPrepared(*klass)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<jfieldID> fields;
  fields.reserve(klass->fields.size());
  for (Field& field : klass->fields) {
    fields.push_back(reinterpret_cast<jfieldID>(&field));
  }
  return GiveArray(fields, count, result);
}

jvmtiError GetImplementedInterfaces(const Request& request, Class* klass,
                                    jint* count, jclass** result) {
  if (!IsPrepared(*klass)) return JVMTI_ERROR_CLASS_NOT_PREPARED;
  std::vector<jclass> interfaces;
  if (klass->file != nullptr) {
    for (const Class* each : klass->interfaces) {
      interfaces.push_back(request.Give(each));
    }
  }
  return GiveArray(interfaces, count, result);
}

jvmtiError GetClassVersionNumbers(const Request& /*request*/, Class* klass,
                                  jint* minor, jint* major) {
  if (klass->file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  *minor = klass->file->minor_version;
  *major = klass->file->major_version;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetConstantPool(const Request& /*request*/, Class* klass,
                           jint* count, jint* size, unsigned char** result) {
  if (klass->file == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  std::vector<unsigned char> bytes;
  *count = static_cast<jint>(klass->pool().size());
  for (jint i = 1; i < *count; ++i) {
    const std::string entry = agents::MergedPool::Encode(klass->pool(), i);
    bytes.insert(bytes.end(), entry.begin(), entry.end());
  }
  return GiveArray(bytes, size, result);
}

jvmtiError IsInterface(const Request& /*request*/, Class* klass,
                       jboolean* result) {
  *result = klass->is_interface();
  return JVMTI_ERROR_NONE;
}

jvmtiError IsArrayClass(const Request& /*request*/, Class* klass,
                        jboolean* result) {
  *result = klass->is_array();
  return JVMTI_ERROR_NONE;
}

jvmtiError GetClassLoader(const Request& request, Class* klass,
                          jobject* result) {
  *result = klass->is_primitive() ? nullptr
                                  : request.Give(klass->loader->java_object());
  return JVMTI_ERROR_NONE;
}

jvmtiError IsModifiableClass(const Request& /*request*/, Class* klass,
                             jboolean* result) {
  *result = agents::IsModifiable(*klass);
  return JVMTI_ERROR_NONE;
}

jvmtiError Redefine(Thread& thread, const std::vector<Redefinition>& requests) {
  if (const jvmtiError error = agents::Redefine(thread, requests)) return error;
  for (const Redefinition& each : requests) {
    debugging::ClearBreakpointsIn(thread, *each.klass);
  }
  return JVMTI_ERROR_NONE;
}

jvmtiError RedefineClasses(const Request& request, jint count,
                           const jvmtiClassDefinition* definitions) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (const auto [mirror, size, bytes] : std::span(definitions, count)) {
    if (ClassIn(mirror) == nullptr) return JVMTI_ERROR_INVALID_CLASS;
    if (size <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    if (bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    requests.push_back({ClassIn(mirror), classfile::ByteSpan(bytes, size)});
  }
  return Redefine(request.thread(), requests);
}

jvmtiError RetransformClasses(const Request& request, jint count,
                              const jclass* mirrors) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> requests;
  for (jclass mirror : std::span(mirrors, count)) {
    Class* klass = ClassIn(mirror);
    if (klass == nullptr || klass->state == ClassState::kFailed) {
      return JVMTI_ERROR_INVALID_CLASS;
    }
    requests.push_back({klass, {}});
  }
  return Redefine(request.thread(), requests);
}

}  // namespace

void AddClassFunctions(FunctionTable& table) {
  table.GetClassFields = InVm<GetClassFields>;
  table.GetClassLoader = InVm<GetClassLoader>;
  table.GetClassMethods = InVm<GetClassMethods>;
  table.GetClassModifiers = InVm<GetClassModifiers>;
  table.GetClassSignature =
      InVm<GetClassSignature, Can::kAlways, Nulls::kAllowed>;
  table.GetClassStatus = InVm<GetClassStatus>;
  table.GetClassVersionNumbers = InVm<GetClassVersionNumbers>;
  table.GetConstantPool = InVm<GetConstantPool, Can::kGetConstantPool>;
  table.GetImplementedInterfaces = InVm<GetImplementedInterfaces>;
  table.GetSourceDebugExtension =
      InVm<GetSourceDebugExtension, Can::kGetDebugExtension>;
  table.GetSourceFileName = InVm<GetSourceFileName, Can::kGetSourceFileName>;
  table.IsArrayClass = InVm<IsArrayClass>;
  table.IsInterface = InVm<IsInterface>;
  table.IsModifiableClass = InVm<IsModifiableClass>;
  table.RedefineClasses = InVm<RedefineClasses, Can::kRedefineClasses>;
  table.RetransformClasses = InVm<RetransformClasses, Can::kRetransformClasses>;
}

}  // namespace tenon::vm::jvmti
