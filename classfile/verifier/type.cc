#include "classfile/verifier/type.h"

#include <string>

#include "classfile/message.h"

namespace tenon::classfile::verifier {

std::string Type::ToString() const {
  switch (kind_) {
    case Kind::kTop:
      return "top";
    case Kind::kInt:
      return "integer";
    case Kind::kFloat:
      return "float";
    case Kind::kLong:
      return "long";
    case Kind::kDouble:
      return "double";
    case Kind::kSecondHalf:
      return "second half";
    case Kind::kReturnAddress:
      return FormatMessage("return address of {}", {bci()});
    case Kind::kUninitializedThis:
      return "uninitializedThis";
    case Kind::kUninitialized:
      return FormatMessage("uninitialized {}", {bci()});
    case Kind::kNull:
      return "null";
    case Kind::kObject:
      break;
  }
  if (!is_array()) return FormatMessage("'{}'", {name()});
  const std::string prefix =
      std::string(dimensions_, '[') + DescriptorChar(element_);
  return element_ == BasicType::kReference
             ? FormatMessage("'{}{};'", {prefix, name()})
             : FormatMessage("'{}'", {prefix});
}

}  // namespace tenon::classfile::verifier
