// Field and method descriptors (JVMS 4.3). Everything here takes descriptors
// that are known to be well formed; names.h checks them.
#ifndef TENON_CLASSFILE_DESCRIPTOR_H_
#define TENON_CLASSFILE_DESCRIPTOR_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenon::classfile {

// The primitive types have the numbers that `newarray` gives them.
enum class BasicType : uint8_t {
  kBoolean = 4,
  kChar = 5,
  kFloat = 6,
  kDouble = 7,
  kByte = 8,
  kShort = 9,
  kInt = 10,
  kLong = 11,
  kReference = 12,  // Classes, interfaces and arrays.
  kVoid = 13,
};

// The type of a descriptor that begins with `first`.
constexpr BasicType TypeOf(char first) {
  switch (first) {
    case 'Z':
      return BasicType::kBoolean;
    case 'C':
      return BasicType::kChar;
    case 'F':
      return BasicType::kFloat;
    case 'D':
      return BasicType::kDouble;
    case 'B':
      return BasicType::kByte;
    case 'S':
      return BasicType::kShort;
    case 'I':
      return BasicType::kInt;
    case 'J':
      return BasicType::kLong;
    case 'V':
      return BasicType::kVoid;
    default:
      return BasicType::kReference;
  }
}
constexpr BasicType TypeOf(std::string_view descriptor) {
  return TypeOf(descriptor.front());
}

// 'I' for int, 'L' for any reference.
constexpr char DescriptorChar(BasicType type) {
  return "????ZCFDBSIJLV"[static_cast<uint8_t>(type)];
}

// "int", "void"; "object" for any reference.
std::string_view TypeName(BasicType type);

// How many local variables or operand stack slots a value takes.
constexpr int SlotCount(BasicType type) {
  if (type == BasicType::kVoid) return 0;
  return type == BasicType::kLong || type == BasicType::kDouble ? 2 : 1;
}

// The size in bytes of a field or array element of a primitive type.
constexpr int PrimitiveSize(BasicType type) {
  return 1 << (static_cast<uint8_t>(type) & 3);
}

// The field descriptor with which `text` begins.
constexpr std::string_view FirstDescriptor(std::string_view text) {
  size_t end = 0;
  while (text[end] == '[') ++end;
  if (text[end] == 'L') {
    while (text[end] != ';') ++end;
  }
  return text.substr(0, end + 1);
}

// The descriptors of a method's parameters, without the receiver:
//   for (std::string_view parameter : Parameters("(I[JLFoo;)V")) ...
class Parameters {
 public:
  struct End {};
  class Iterator {
   public:
    constexpr explicit Iterator(std::string_view rest)
        : rest_(rest), current_(FirstDescriptor(rest)) {}
    constexpr std::string_view operator*() const { return current_; }
    constexpr Iterator& operator++() {
      rest_.remove_prefix(current_.size());
      current_ = FirstDescriptor(rest_);
      return *this;
    }
    constexpr bool operator==(End) const { return rest_.front() == ')'; }
    constexpr std::string_view rest() const { return rest_; }

   private:
    std::string_view rest_;
    std::string_view current_;
  };

  constexpr explicit Parameters(std::string_view method_descriptor)
      : descriptor_(method_descriptor) {}
  constexpr Iterator begin() const { return Iterator(descriptor_.substr(1)); }
  constexpr End end() const { return {}; }

 private:
  std::string_view descriptor_;
};

// A class name may hold ')', so the result is found by walking, not searching.
constexpr std::string_view ResultDescriptor(
    std::string_view method_descriptor) {
  Parameters::Iterator it = Parameters(method_descriptor).begin();
  while (it != Parameters::End{}) ++it;
  return it.rest().substr(1);
}
constexpr BasicType ResultType(std::string_view method_descriptor) {
  return TypeOf(ResultDescriptor(method_descriptor));
}

// Neither count includes a receiver.
int ParameterCount(std::string_view method_descriptor);
int ParameterSlotCount(std::string_view method_descriptor);

// The name by which a reference type is loaded: "LFoo;" is "Foo", and an array
// is named by its descriptor.
constexpr std::string_view ClassNameOf(std::string_view descriptor) {
  return descriptor.front() == 'L' ? descriptor.substr(1, descriptor.size() - 2)
                                   : descriptor;
}

// "java/lang/String" is in "java/lang"; the unnamed package is "".
constexpr std::string_view PackageOf(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// Names for messages.

// As Class.getName: "java.lang.String", "[Ljava.lang.String;".
std::string ExternalName(std::string_view class_name);
// From a descriptor, as in source: "java.lang.String[]", "int", "void".
std::string ExternalTypeName(std::string_view descriptor);
// "int, java.lang.String[]".
std::string ExternalParameters(std::string_view method_descriptor);
// "void java.io.Writer.write(char[], int, int)".
std::string ExternalMethodName(std::string_view class_name,
                               std::string_view method_name,
                               std::string_view method_descriptor);

}  // namespace tenon::classfile

#endif  // TENON_CLASSFILE_DESCRIPTOR_H_
