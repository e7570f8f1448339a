// The functions that concern fields and methods.

#include <algorithm>
#include <span>
#include <vector>

#include "vm/agents/variable_types.h"
#include "vm/debugging/breakpoints.h"
#include "vm/debugging/methods.h"
#include "vm/debugging/watcher.h"
#include "vm/jvmti/jni_functions.h"
#include "vm/jvmti/request.h"

namespace tenon::vm::jvmti {
namespace {

using debugging::FieldUse;

template <typename Member>
jvmtiError GetName(const Request& /*request*/, const Member* member,
                   char** name, char** signature, char** generic) {
  const uint16_t index = member->info->reflection().signature_index;
  GiveText(member->name->view(), name);
  GiveText(member->descriptor->view(), signature);
  GiveText(index != 0 ? member->holder->pool().Utf8At(index) : "", generic);
  return JVMTI_ERROR_NONE;
}

template <typename Member>
jvmtiError GetDeclaringClass(const Request& request, const Member* member,
                             jclass* result) {
  *result = request.Give(member->holder);
  return JVMTI_ERROR_NONE;
}

template <typename Member>
jvmtiError GetModifiers(const Request& /*request*/, const Member* member,
                        jint* result) {
  *result = member->flags;
  return JVMTI_ERROR_NONE;
}

template <typename Member, uint16_t flag>
jvmtiError HasFlag(const Request& /*request*/, const Member* member,
                   jboolean* result) {
  *result = member->Is(flag);
  return JVMTI_ERROR_NONE;
}

// Null unless the class declares or inherits it.
const Field* FieldIn(const Class* klass, jfieldID id) {
  if (klass == nullptr) return nullptr;
  for (const Field& field : klass->fields) {
    if (Address(&field) == Address(id)) return &field;
  }
  for (const Class* interface : klass->interfaces) {
    if (const Field* field = FieldIn(interface, id)) return field;
  }
  return FieldIn(klass->super, id);
}

template <auto function, typename... Rest>
jvmtiError OfField(const Request& request, Class* klass, jfieldID id,
                   Rest... rest) {
  if (klass == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  const Field* field = FieldIn(klass, id);
  return field != nullptr ? function(request, field, rest...)
                          : JVMTI_ERROR_INVALID_FIELDID;
}

template <FieldUse use>
jvmtiError SetWatch(const Request& request, const Field* field) {
  debugging::InstallWatcher();
  WatchFieldsInJni(request.thread());
  return debugging::SetWatch(request.thread(), request.env, *field, use);
}

template <FieldUse use>
jvmtiError ClearWatch(const Request& request, const Field* field) {
  return debugging::ClearWatch(request.thread(), request.env, *field, use);
}

jvmtiError IsMethodObsolete(const Request& /*request*/, Method* method,
                            jboolean* result) {
  *result = debugging::IsObsolete(*method);
  return JVMTI_ERROR_NONE;
}

template <auto function, typename... Rest>
jvmtiError UnlessNative(const Request& /*request*/, Method* method,
                        Rest... rest) {
  if (method->Is(classfile::kAccNative)) return JVMTI_ERROR_NATIVE_METHOD;
  return function(*method, method->info->code, rest...);
}

// In these, `code` is null for an abstract method.

jvmtiError GetMaxLocals(const Method& method, const classfile::Code* code,
                        jint* result) {
  *result = code != nullptr ? code->max_locals : method.argument_slots;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetArgumentsSize(const Method& method,
                            const classfile::Code* /*code*/, jint* result) {
  *result = method.argument_slots;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetMethodLocation(const Method& /*method*/,
                             const classfile::Code* code, jlocation* start,
                             jlocation* end) {
  *start = code != nullptr ? 0 : -1;
  *end = code != nullptr ? std::ssize(code->bytecode) - 1 : -1;
  return JVMTI_ERROR_NONE;
}

jvmtiError GetBytecodes(const Method& /*method*/, const classfile::Code* code,
                        jint* count, unsigned char** result) {
  const classfile::ByteSpan bytes =
      code != nullptr ? code->bytecode : classfile::ByteSpan();
  return GiveArray(std::vector(bytes.begin(), bytes.end()), count, result);
}

jvmtiError GetLineNumberTable(const Method& /*method*/,
                              const classfile::Code* code, jint* count,
                              jvmtiLineNumberEntry** result) {
  if (code == nullptr || code->debug_tables().line_numbers.empty()) {
    return JVMTI_ERROR_ABSENT_INFORMATION;
  }
  std::vector<jvmtiLineNumberEntry> lines;
  for (const classfile::LineNumber each : code->debug_tables().line_numbers) {
    lines.push_back({each.start_bci, each.line});
  }
  return GiveArray(lines, count, result);
}

jvmtiError GetLocalVariableTable(const Method& method,
                                 const classfile::Code* code, jint* count,
                                 jvmtiLocalVariableEntry** result) {
  if (code == nullptr) return JVMTI_ERROR_ABSENT_INFORMATION;
  // A method with no variables has no table, even if its class was compiled
  // with them.
  const auto has_variables = [](const Method& each) {
    return each.info->code != nullptr &&
           !each.info->code->debug_tables().local_variables.empty();
  };
  if (!has_variables(method) &&
      std::ranges::none_of(method.holder->methods, has_variables)) {
    return JVMTI_ERROR_ABSENT_INFORMATION;
  }
  const classfile::ConstantPool& pool = method.holder->pool();
  const agents::VariableTable types = agents::VariableTypesOf(method);
  std::vector<jvmtiLocalVariableEntry> entries;
  for (const classfile::LocalVariable each :
       code->debug_tables().local_variables) {
    std::string_view generic;
    for (const classfile::LocalVariable type : types) {
      if (type.slot == each.slot && type.start_bci == each.start_bci) {
        generic = pool.Utf8At(type.descriptor_index);
      }
    }
    entries.push_back(
        {each.start_bci, each.length, NewText(pool.Utf8At(each.name_index)),
         NewText(pool.Utf8At(each.descriptor_index)), nullptr, each.slot});
    GiveText(generic, &entries.back().generic_signature);
  }
  return GiveArray(entries, count, result);
}

void AddFieldFunctions(FunctionTable& table) {
  using classfile::kAccSynthetic;
  using enum FieldUse;
  table.ClearFieldAccessWatch =
      InVm<OfField<ClearWatch<kAccess>>, Can::kWatchAccesses>;
  table.ClearFieldModificationWatch =
      InVm<OfField<ClearWatch<kModification>>, Can::kWatchModifications>;
  table.GetFieldDeclaringClass =
      InVm<OfField<GetDeclaringClass<Field>, jclass*>>;
  table.GetFieldModifiers = InVm<OfField<GetModifiers<Field>, jint*>>;
  table.GetFieldName = InVm<OfField<GetName<Field>, char**, char**, char**>,
                            Can::kAlways, Nulls::kAllowed>;
  table.IsFieldSynthetic =
      InVm<OfField<HasFlag<Field, kAccSynthetic>, jboolean*>,
           Can::kGetSynthetic>;
  table.SetFieldAccessWatch =
      InVm<OfField<SetWatch<kAccess>>, Can::kWatchAccesses>;
  table.SetFieldModificationWatch =
      InVm<OfField<SetWatch<kModification>>, Can::kWatchModifications>;
}

void AddMethodFunctions(FunctionTable& table) {
  table.GetArgumentsSize = InVm<UnlessNative<GetArgumentsSize, jint*>>;
  table.GetBytecodes = InVm<UnlessNative<GetBytecodes, jint*, unsigned char**>,
                            Can::kGetBytecodes>;
  table.GetLineNumberTable =
      InVm<UnlessNative<GetLineNumberTable, jint*, jvmtiLineNumberEntry**>,
           Can::kGetLineNumbers>;
  table.GetLocalVariableTable = InVm<
      UnlessNative<GetLocalVariableTable, jint*, jvmtiLocalVariableEntry**>,
      Can::kAccessLocals>;
  table.GetMaxLocals = InVm<UnlessNative<GetMaxLocals, jint*>>;
  table.GetMethodDeclaringClass = InVm<GetDeclaringClass<Method>>;
  table.GetMethodLocation =
      InVm<UnlessNative<GetMethodLocation, jlocation*, jlocation*>>;
  table.GetMethodModifiers = InVm<GetModifiers<Method>>;
  table.GetMethodName = InVm<GetName<Method>, Can::kAlways, Nulls::kAllowed>;
  table.IsMethodNative = InVm<HasFlag<Method, classfile::kAccNative>>;
  table.IsMethodObsolete = InVm<IsMethodObsolete>;
  table.IsMethodSynthetic =
      InVm<HasFlag<Method, classfile::kAccSynthetic>, Can::kGetSynthetic>;
}

}  // namespace

void AddMemberFunctions(FunctionTable& table) {
  AddFieldFunctions(table);
  AddMethodFunctions(table);
}

}  // namespace tenon::vm::jvmti
