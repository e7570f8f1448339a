#include "classfile/descriptor.h"

#include <string>
#include <string_view>

namespace tenon::classfile {

std::string_view TypeName(BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return "boolean";
    case BasicType::kChar:
      return "char";
    case BasicType::kFloat:
      return "float";
    case BasicType::kDouble:
      return "double";
    case BasicType::kByte:
      return "byte";
    case BasicType::kShort:
      return "short";
    case BasicType::kInt:
      return "int";
    case BasicType::kLong:
      return "long";
    case BasicType::kReference:
      return "object";
    case BasicType::kVoid:
      return "void";
  }
  __builtin_unreachable();
}

int ParameterCount(std::string_view method_descriptor) {
  int count = 0;
  for ([[maybe_unused]] std::string_view parameter :
       Parameters(method_descriptor)) {
    ++count;
  }
  return count;
}

int ParameterSlotCount(std::string_view method_descriptor) {
  int slots = 0;
  for (std::string_view parameter : Parameters(method_descriptor)) {
    slots += parameter[0] == 'J' || parameter[0] == 'D' ? 2 : 1;
  }
  return slots;
}

std::string ExternalName(std::string_view class_name) {
  std::string name(class_name);
  for (char& c : name) {
    if (c == '/') c = '.';
  }
  return name;
}

std::string ExternalTypeName(std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  const std::string_view element = descriptor.substr(dimensions);
  std::string name = element.front() == 'L'
                         ? ExternalName(ClassNameOf(element))
                         : std::string(TypeName(TypeOf(element)));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string ExternalParameters(std::string_view method_descriptor) {
  std::string list;
  for (std::string_view parameter : Parameters(method_descriptor)) {
    if (!list.empty()) list += ", ";
    list += ExternalTypeName(parameter);
  }
  return list;
}

std::string ExternalMethodName(std::string_view class_name,
                               std::string_view method_name,
                               std::string_view method_descriptor) {
  return ExternalTypeName(ResultDescriptor(method_descriptor)) + ' ' +
         ExternalName(class_name) + '.' + std::string(method_name) + '(' +
         ExternalParameters(method_descriptor) + ')';
}

}  // namespace tenon::classfile
