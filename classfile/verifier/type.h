#ifndef TENON_CLASSFILE_VERIFIER_TYPE_H_
#define TENON_CLASSFILE_VERIFIER_TYPE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/descriptor.h"

namespace tenon::classfile::verifier {

// What a local variable or a stack slot holds (JVMS 4.10.1.2). A reference type
// is an element type and a number of dimensions, and a class is a view of its
// name, so no operation on types builds a string or needs a table.
class Type {
 public:
  enum class Kind : uint8_t {
    kTop,  // Nothing usable.
    kInt,
    kFloat,
    kLong,
    kDouble,
    kSecondHalf,  // Of the long or double in the slot before.
    kReturnAddress,
    // The rest are references.
    kUninitializedThis,
    kUninitialized,
    kNull,
    kObject,  // Of a class, an interface or an array type.
  };

  constexpr Type() = default;
  constexpr explicit Type(Kind kind, uint32_t bci = 0)
      : number_(static_cast<uint16_t>(bci)), kind_(kind) {}

  static constexpr Type Class(std::string_view name, int dimensions = 0) {
    Type type = Array(BasicType::kReference, dimensions);
    type.name_ = name.data();
    type.number_ = static_cast<uint16_t>(name.size());
    return type;
  }
  static constexpr Type Array(BasicType element, int dimensions = 1) {
    Type type(Kind::kObject);
    type.element_ = element;
    type.dimensions_ = static_cast<uint8_t>(dimensions);
    return type;
  }
  // Types narrower than int give kInt, and void gives kTop.
  static constexpr Type Primitive(BasicType type) {
    switch (type) {
      case BasicType::kLong:
        return Type(Kind::kLong);
      case BasicType::kDouble:
        return Type(Kind::kDouble);
      case BasicType::kFloat:
        return Type(Kind::kFloat);
      case BasicType::kVoid:
        return {};
      default:
        return Type(Kind::kInt);
    }
  }
  static constexpr Type FromDescriptor(std::string_view descriptor) {
    int dimensions = 0;
    for (; descriptor.front() == '['; descriptor.remove_prefix(1)) ++dimensions;
    if (descriptor.front() == 'L') {
      return Class(ClassNameOf(descriptor), dimensions);
    }
    return dimensions == 0 ? Primitive(TypeOf(descriptor))
                           : Array(TypeOf(descriptor), dimensions);
  }
  // From the name in a Class constant.
  static constexpr Type FromName(std::string_view name) {
    return name.front() == '[' ? FromDescriptor(name) : Class(name);
  }

  Kind kind() const { return kind_; }
  bool is(Kind kind) const { return kind_ == kind; }
  bool is_reference() const { return kind_ >= Kind::kUninitializedThis; }
  bool is_initialized_reference() const { return kind_ >= Kind::kNull; }
  bool is_array() const { return dimensions_ != 0; }
  bool is_class() const { return is(Kind::kObject) && !is_array(); }
  bool takes_two_slots() const { return is(Kind::kLong) || is(Kind::kDouble); }

  // Of the `new` that made an uninitialised object, or of a return address's
  // jsr.
  uint32_t bci() const { return number_; }
  // Of a class, or of the innermost elements of an array of objects.
  std::string_view name() const { return {name_, number_}; }
  int dimensions() const { return dimensions_; }

  // Of an array.
  BasicType component_kind() const {
    return dimensions_ > 1 ? BasicType::kReference : element_;
  }
  Type Component() const {
    return component_kind() == BasicType::kReference
               ? WithDimensions(dimensions_ - 1)
               : Primitive(element_);
  }
  Type WithDimensions(int dimensions) const {
    Type type = *this;
    type.dimensions_ = static_cast<uint8_t>(dimensions);
    return type;
  }

  bool operator==(const Type& other) const {
    return kind_ == other.kind_ && number_ == other.number_ &&
           dimensions_ == other.dimensions_ && element_ == other.element_ &&
           (name_ == other.name_ || name() == other.name());
  }

  // "integer", "'[Ljava/lang/String;'", "uninitialized 12".
  std::string ToString() const;

 private:
  const char* name_ = nullptr;
  uint16_t number_ = 0;  // The name's length, or a bci.
  Kind kind_ = Kind::kTop;
  BasicType element_ = BasicType::kVoid;
  uint8_t dimensions_ = 0;
};

inline constexpr Type kTop;
inline constexpr Type kInt(Type::Kind::kInt);
inline constexpr Type kNull(Type::Kind::kNull);
inline constexpr Type kSecondHalf(Type::Kind::kSecondHalf);
inline constexpr Type kUninitializedThis(Type::Kind::kUninitializedThis);
inline constexpr Type kObject = Type::Class("java/lang/Object");
inline constexpr Type kThrowable = Type::Class("java/lang/Throwable");

}  // namespace tenon::classfile::verifier

#endif  // TENON_CLASSFILE_VERIFIER_TYPE_H_
