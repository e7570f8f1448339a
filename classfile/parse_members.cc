// Fields and methods, and the attributes that they share with classes.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "classfile/class_parser.h"
#include "classfile/descriptor.h"
#include "classfile/vm_annotations.h"

namespace tenon::classfile {
namespace {

constexpr uint16_t kVisibility = kAccPublic | kAccPrivate | kAccProtected;
constexpr uint16_t kMemberFlags =
    kVisibility | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldFlags =
    kMemberFlags | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodFlags = kMemberFlags | kAccSynchronized | kAccBridge |
                                  kAccVarargs | kAccNative | kAccAbstract |
                                  kAccStrict;
constexpr size_t kSmallestMember = 8;

bool HasOneVisibility(const MemberInfo& member) {
  return std::popcount<uint16_t>(member.access_flags & kVisibility) <= 1;
}

bool HasLegalFlags(const ClassFile& file, const FieldInfo& field) {
  if (!file.Is(kAccInterface)) {
    return HasOneVisibility(field) &&
           !(field.Is(kAccFinal) && field.Is(kAccVolatile));
  }
  const uint16_t free =
      kAccSynthetic | (file.major_version < kJava5 ? kAccEnum : 0);
  return (field.access_flags & ~free) == (kAccPublic | kAccStatic | kAccFinal);
}

bool HasLegalFlags(const ClassFile& file, const MethodInfo& method) {
  const uint16_t version = file.major_version;
  const auto since = [version](uint16_t first, int flags) {
    return version >= first ? flags : 0;
  };
  const auto lacks = [&method](int flags) {
    return (method.access_flags & flags) == 0;
  };
  const int strictfp = version < kJava17 ? kAccStrict : 0;
  const int never_abstract = kAccPrivate | kAccStatic | kAccFinal | kAccNative |
                             since(kJava5, kAccSynchronized | strictfp);
  if (file.Is(kAccInterface) && version < kJava5) {
    return method.Is(kAccPublic) && method.Is(kAccAbstract) &&
           lacks(kAccStatic | kAccFinal | kAccNative);
  }
  if (!HasOneVisibility(method)) return false;
  if (method.Is(kAccAbstract) && !lacks(never_abstract)) return false;
  if (file.Is(kAccInterface)) {
    return method.Is(kAccPublic | kAccPrivate) &&
           lacks(kAccFinal | kAccSynchronized | kAccNative) &&
           (version >= kJava8 || method.Is(kAccAbstract));
  }
  return !method.IsConstructor() ||
         lacks(kAccStatic | kAccFinal | kAccSynchronized | kAccNative |
               kAccAbstract | since(kJava5, kAccBridge));
}

Tag ConstantTagFor(const FieldInfo& field) {
  switch (field.type) {
    case BasicType::kLong:
      return Tag::kLong;
    case BasicType::kFloat:
      return Tag::kFloat;
    case BasicType::kDouble:
      return Tag::kDouble;
    case BasicType::kReference:
      return field.descriptor == "Ljava/lang/String;" ? Tag::kString
                                                      : Tag::kInvalid;
    default:
      return Tag::kInteger;
  }
}

}  // namespace

template <typename Member>
bool ClassParser::CheckDistinct(std::span<Member> members,
                                std::string_view kind) {
  if (!strict() || members.size() < 2) return true;
  std::vector<const MemberInfo*> sorted;
  sorted.reserve(members.size());
  for (const Member& member : members) sorted.push_back(&member);
  // Any total order will do, and lengths are quicker to compare than text.
  const auto key = [](const MemberInfo* member) {
    return std::tuple(member->name.size() << 16 | member->descriptor.size(),
                      member->name, member->descriptor);
  };
  std::ranges::sort(sorted, {}, key);
  const auto repeated = std::ranges::adjacent_find(sorted, {}, key);
  return repeated == sorted.end() ||
         Malformed("Duplicate {} name \"{}\" with signature \"{}\"",
                   {kind, (*repeated)->name, (*repeated)->descriptor});
}

bool ClassParser::ParseFields() {
  const size_t count = U2();
  if (!Has(count * kSmallestMember)) return false;
  const std::span fields = arena_.NewArray<FieldInfo>(count);
  file_.fields = fields;
  for (FieldInfo& field : fields) {
    if (!ParseField(field)) return false;
  }
  return CheckDistinct(fields, "field");
}

bool ClassParser::ParseField(FieldInfo& field) {
  if (!Has(kSmallestMember)) return false;
  field.access_flags = U2() & kFieldFlags;
  if (strict() && !HasLegalFlags(file_, field)) {
    return Fail("Illegal field modifiers in class {class}: 0x{x}",
                {field.access_flags});
  }
  const uint16_t name = U2();
  const uint16_t descriptor = U2();
  if (!Is(name, Tag::kUtf8)) {
    return Malformed("Invalid constant pool index {} for field name", {name});
  }
  if (!Is(descriptor, Tag::kUtf8)) {
    return Malformed("Invalid constant pool index {} for field signature",
                     {descriptor});
  }
  if (!CheckFieldText(name, descriptor)) return false;
  field.name = pool().Utf8At(name);
  field.descriptor = pool().Utf8At(descriptor);
  field.type = TypeOf(field.descriptor);

  Reflection data;
  if (!ForEachAttribute([&](const Attribute& attribute) {
        return attribute.name == "ConstantValue" && field.Is(kAccStatic)
                   ? ParseConstantValue(attribute, field)
                   : ParseCommonAttribute(attribute, data);
      })) {
    return false;
  }
  field.SetReflection(data, arena_);
  field.vm_annotations = VmAnnotationsIn(data);
  return true;
}

bool ClassParser::ParseConstantValue(const Attribute& attribute,
                                     FieldInfo& field) {
  if (field.constant_value_index != 0) return Repeated(attribute);
  if (attribute.length != 2) return WrongLength(attribute);
  const uint16_t index = field.constant_value_index = U2();
  if (pool().TagAt(index) == Tag::kInvalid) {
    return Malformed("Bad initial value index {} in ConstantValue attribute",
                     {index});
  }
  return Is(index, ConstantTagFor(field)) ||
         Malformed("Inconsistent constant value type");
}

bool ClassParser::ParseMethods() {
  const size_t count = U2();
  if (!Has(count * kSmallestMember)) return false;
  const std::span methods = arena_.NewArray<MethodInfo>(count);
  file_.methods = methods;
  for (MethodInfo& method : methods) {
    if (!ParseMethod(method)) return false;
  }
  return CheckDistinct(methods, "method");
}

bool ClassParser::ParseMethod(MethodInfo& method) {
  Reflection data;
  if (!ParseMethodHeader(method) ||
      !ForEachAttribute([&](const Attribute& attribute) {
        return ParseMethodAttribute(attribute, method, data);
      })) {
    return false;
  }
  method.SetReflection(data, arena_);
  method.vm_annotations = VmAnnotationsIn(data);
  return method.code != nullptr || method.Is(kAccNative | kAccAbstract) ||
         Malformed(
             "Absent Code attribute in method that is not native or abstract");
}

bool ClassParser::ParseMethodHeader(MethodInfo& method) {
  if (!Has(kSmallestMember)) return false;
  const uint16_t flags = U2();
  const uint16_t name = U2();
  const uint16_t descriptor = U2();
  if (!Is(name, Tag::kUtf8)) {
    return Malformed("Illegal constant pool index {} for method name", {name});
  }
  if (!Is(descriptor, Tag::kUtf8)) {
    return Malformed("Illegal constant pool index {} for method signature",
                     {descriptor});
  }
  if (!CheckMethodText(name, descriptor)) return false;
  method.name = pool().Utf8At(name);
  method.descriptor = pool().Utf8At(descriptor);
  method.access_flags = flags & kMethodFlags;

  if (method.IsClassInitializer()) {
    if (Since(kJava7) && !method.Is(kAccStatic)) {
      return Malformed("Method <clinit> is not static");
    }
    if (Since(kJava7) && method.descriptor != "()V") {
      return IllegalDescriptor("Method", method.name, method.descriptor);
    }
    method.access_flags = kAccStatic;
  } else if (strict() && !HasLegalFlags(file_, method)) {
    return Fail("Method {} in class {class} has illegal modifiers: 0x{x}",
                {method.name, flags});
  }
  if (method.IsConstructor() && file_.Is(kAccInterface)) {
    return Malformed("Interface cannot have a method named <init>");
  }

  int slots = method.Is(kAccStatic) ? 0 : 1;
  Parameters::Iterator parameter = Parameters(method.descriptor).begin();
  for (; parameter != Parameters::End{}; ++parameter) {
    slots += SlotCount(TypeOf(*parameter));
  }
  method.result_type = TypeOf(parameter.rest()[1]);
  method.argument_slots = static_cast<uint8_t>(slots);
  if (method.name.starts_with('<') && method.result_type != BasicType::kVoid) {
    return IllegalDescriptor("Method", method.name, method.descriptor);
  }
  return slots <= kMaxArgumentSlots ||
         Malformed("Too many arguments in method signature");
}

bool ClassParser::ParseMethodAttribute(const Attribute& attribute,
                                       MethodInfo& method, Reflection& data) {
  const std::string_view name = attribute.name;
  if (name == "Code") return ParseCode(attribute, method);
  if (name == "Exceptions") {
    return ParseClassList(attribute, data.checked_exceptions);
  }
  if (name == "MethodParameters") {
    if (data.parameters.present()) return Repeated(attribute);
    return ReadTable(data.parameters) && Finish(attribute);
  }
  if (name == "RuntimeVisibleParameterAnnotations" && Since(kJava5)) {
    return ParseRawAttribute(attribute, data.parameter_annotations);
  }
  if (name == "RuntimeInvisibleParameterAnnotations" && Since(kJava5)) {
    return ParseRawAttribute(attribute, data.invisible_parameter_annotations);
  }
  if (name == "AnnotationDefault" && Since(kJava5)) {
    return ParseRawAttribute(attribute, data.annotation_default);
  }
  return ParseCommonAttribute(attribute, data);
}

bool ClassParser::ParseCommonAttribute(const Attribute& attribute,
                                       Reflection& data) {
  if (attribute.name == "Synthetic" || attribute.name == "Deprecated") {
    return Finish(attribute);
  }
  return ParseReflectionAttribute(attribute, data);
}

// Skips an attribute that it does not know.
bool ClassParser::ParseReflectionAttribute(const Attribute& attribute,
                                           Reflection& data) {
  if (Since(kJava5)) {
    if (attribute.name == "Signature") {
      return ParseSoleIndex(attribute, Tag::kUtf8, data.signature_index);
    }
    if (attribute.name == "RuntimeVisibleAnnotations") {
      return ParseRawAttribute(attribute, data.annotations);
    }
    if (attribute.name == "RuntimeVisibleTypeAnnotations") {
      return ParseRawAttribute(attribute, data.type_annotations);
    }
    if (attribute.name == "RuntimeInvisibleAnnotations") {
      return ParseRawAttribute(attribute, data.invisible_annotations);
    }
    if (attribute.name == "RuntimeInvisibleTypeAnnotations") {
      return ParseRawAttribute(attribute, data.invisible_type_annotations);
    }
  }
  return Skip(attribute.length);
}

bool ClassParser::ParseRawAttribute(const Attribute& attribute,
                                    ByteSpan& body) {
  if (body.data() != nullptr) return Repeated(attribute);
  if (!Skip(attribute.length)) return false;
  body = {attribute.body, attribute.length};
  return true;
}

VmAnnotations ClassParser::VmAnnotationsIn(const ReflectionData& data) const {
  if (data.annotations.empty() ||
      !(options_.trusted || options_.vm_annotations)) {
    return {};
  }
  return FindVmAnnotations(pool(), data.annotations);
}

}  // namespace tenon::classfile
