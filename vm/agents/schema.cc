#include "vm/agents/schema.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::vm::agents {
namespace {

using classfile::ClassFile;
using classfile::FieldInfo;
using classfile::IndexTable;
using classfile::MethodInfo;

using Names = std::vector<std::string_view>;

Names NamesIn(const ClassFile& file, IndexTable classes) {
  Names names;
  for (const uint16_t index : classes) {
    names.push_back(file.constant_pool.ClassNameAt(index));
  }
  return names;
}

Names Sorted(Names names) {
  std::ranges::sort(names);
  return names;
}

std::string_view NestHostOf(const ClassFile& file) {
  if (file.nest_host_index == 0) return {};
  return file.constant_pool.ClassNameAt(file.nest_host_index);
}

constexpr auto kNameAndType = [](const auto& member) {
  return std::pair(member.name, member.descriptor);
};
constexpr auto kSignature = [](const MethodInfo* method) {
  return kNameAndType(*method);
};

bool HaveSameAttributes(const ClassFile& old, const ClassFile& next) {
  const auto have_same = [&](IndexTable ClassFile::* classes) {
    return Sorted(NamesIn(old, old.*classes)) ==
           Sorted(NamesIn(next, next.*classes));
  };
  return NestHostOf(old) == NestHostOf(next) &&
         have_same(&ClassFile::nest_members) &&
         have_same(&ClassFile::permitted_subclasses) &&
         old.permitted_subclasses.present() ==
             next.permitted_subclasses.present() &&
         old.has_record_attribute == next.has_record_attribute &&
         std::ranges::equal(old.record_components, next.record_components, {},
                            kNameAndType, kNameAndType);
}

bool IsSameField(const FieldInfo& old, const FieldInfo& next) {
  return kNameAndType(old) == kNameAndType(next) &&
         old.access_flags == next.access_flags;
}

std::vector<const MethodInfo*> SortedMethods(const ClassFile& file) {
  std::vector<const MethodInfo*> methods;
  methods.reserve(file.methods.size());
  for (const MethodInfo& method : file.methods) methods.push_back(&method);
  std::ranges::sort(methods, {}, kSignature);
  return methods;
}

jvmtiError CompareMethods(const ClassFile& old_file,
                          const ClassFile& next_file) {
  const std::vector old = SortedMethods(old_file);
  const std::vector next = SortedMethods(next_file);
  if (!std::ranges::includes(old, next, {}, kSignature, kSignature)) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
  }
  if (old.size() != next.size()) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
  }
  for (size_t i = 0; i < old.size(); ++i) {
    const int changed = old[i]->access_flags ^ next[i]->access_flags;
    if ((changed & ~classfile::kAccNative) != 0) {
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    }
  }
  return JVMTI_ERROR_NONE;
}

}  // namespace

jvmtiError CompareSchemas(const ClassFile& old, const ClassFile& next) {
  if (old.name != next.name) return JVMTI_ERROR_NAMES_DONT_MATCH;
  if (old.super_name() != next.super_name() ||
      NamesIn(old, old.interfaces) != NamesIn(next, next.interfaces)) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
  }
  if (old.access_flags != next.access_flags) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
  }
  if (!HaveSameAttributes(old, next)) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
  }
  if (!std::ranges::equal(old.fields, next.fields, IsSameField)) {
    return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
  }
  return CompareMethods(old, next);
}

}  // namespace tenon::vm::agents
