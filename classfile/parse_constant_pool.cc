// The constant pool, and the spelling of the text in it.
#include <algorithm>
#include <cstdint>
#include <string_view>

#include "classfile/class_parser.h"
#include "classfile/modified_utf8.h"
#include "classfile/names.h"
#include "classfile/shared_text.h"

namespace tenon::classfile {

template <typename Offset>
bool ClassParser::LocateConstants(uint16_t size) {
  const std::span<Offset> offsets = arena_.NewArray<Offset>(size);
  const uint8_t* const start = file_.bytes.data();
  file_.constant_pool = ConstantPool(start, offsets);

  // Most of a class is its pool, so this loop keeps the cursor in a register.
  const uint8_t* at = at_;
  const uint8_t* const end = end_;
  for (uint32_t index = 1; index < size; ++index) {
    if (end - at < 3) return Truncated();
    offsets[index] = static_cast<Offset>(at - start);
    const auto tag = static_cast<Tag>(*at);
    if (tag == Tag::kUtf8) {
      at += 3 + ReadU2(at + 1);
      continue;
    }
    if (*at == kSharedUtf8 && options_.has_shared_text) {
      at += kSharedEntrySize;
      continue;
    }
    const EntryShape shape = kEntryShapes[*at];
    if (shape.size == 0) return Malformed("Unknown constant tag {}", {*at});
    if (!Since(shape.since)) {
      return Malformed("Class file version does not support constant tag {}",
                       {*at});
    }
    at += shape.size;
    if (tag >= Tag::kModule) module_tag_ = tag;
    if ((tag == Tag::kLong || tag == Tag::kDouble) && ++index == size) {
      return Malformed("Invalid constant pool entry {}", {index - 1});
    }
  }
  if (at > end) return Truncated();
  at_ = at;
  return true;
}

bool ClassParser::ParseConstantPool() {
  const uint16_t size = U2();
  if (size == 0) return Malformed("Illegal constant pool size {}", {size});
  if (!(file_.bytes.size() <= UINT16_MAX ? LocateConstants<uint16_t>(size)
                                         : LocateConstants<uint32_t>(size))) {
    return false;
  }
  // Such a file is refused as soon as its flags tell which error it deserves.
  if (module_tag_ != Tag::kInvalid) return true;

  for (uint32_t index = 1; index < size; ++index) {
    if (!CheckReferences(index)) return false;
  }
  if (!strict()) return true;
  checked_spellings_.resize(size);
  for (uint32_t index = 1; index < size; ++index) {
    if (!CheckText(index)) return false;
  }
  return true;
}

[[gnu::always_inline]] inline bool ClassParser::CheckReferences(
    uint32_t index) {
  using enum Tag;
  const auto expect = [this](uint16_t other, Tag tag) {
    return Is(other, tag) ||
           Malformed("Invalid constant pool index {}", {other});
  };
  switch (pool().TagAt(index)) {
    case kClass:
    case kString:
    case kMethodType:
      return expect(pool().FirstOperand(index), kUtf8);
    case kFieldRef:
    case kMethodRef:
    case kInterfaceMethodRef:
      return expect(pool().FirstOperand(index), kClass) &&
             expect(pool().SecondOperand(index), kNameAndType);
    case kNameAndType:
      return expect(pool().FirstOperand(index), kUtf8) &&
             expect(pool().SecondOperand(index), kUtf8);
    case kDynamic:
    case kInvokeDynamic:
      bootstrap_methods_needed_ =
          std::max(bootstrap_methods_needed_, pool().FirstOperand(index) + 1U);
      return expect(pool().SecondOperand(index), kNameAndType);
    case kMethodHandle:
      return CheckMethodHandleTarget(index);
    default:
      return true;
  }
}

bool ClassParser::CheckMethodHandleTarget(uint32_t index) {
  using enum ReferenceKind;
  const auto [kind, member] = pool().MethodHandleAt(index);
  if (kind < kGetField || kind > kInvokeInterface) {
    return Malformed("Bad method handle kind at constant pool index {}",
                     {index});
  }
  const auto expect = [&](Tag tag, std::string_view what) {
    return Is(member, tag) ||
           Fail("Invalid constant pool index {} in class file {class} (not {})",
                {member, what});
  };
  if (kind <= kPutStatic) return expect(Tag::kFieldRef, "a field");
  if (kind == kInvokeInterface) {
    return expect(Tag::kInterfaceMethodRef, "an interface method");
  }
  const bool may_be_in_interface =
      Since(kJava8) && (kind == kInvokeStatic || kind == kInvokeSpecial);
  return (may_be_in_interface && Is(member, Tag::kInterfaceMethodRef)) ||
         expect(Tag::kMethodRef, "a method");
}

bool ClassParser::CheckText(uint32_t index) {
  using enum Tag;
  switch (pool().TagAt(index)) {
    case kUtf8:
      return IsModifiedUtf8(pool().Utf8At(index), !Since(kJava4)) ||
             Malformed("Illegal UTF8 string in constant pool");
    case kClass:
      return IsClassName(pool().ClassNameAt(index), name_rules()) ||
             Malformed("Illegal class name \"{}\"",
                       {pool().ClassNameAt(index)});
    case kNameAndType: {
      const uint16_t name = pool().FirstOperand(index);
      const uint16_t descriptor = pool().SecondOperand(index);
      return pool().Utf8At(descriptor).starts_with('(')
                 ? CheckMethodText(name, descriptor)
                 : CheckFieldText(name, descriptor);
    }
    case kMethodType:
      return IsSpelled(pool().FirstOperand(index),
                       Spelling::kMethodDescriptor) ||
             IllegalDescriptor("Method", "", pool().MethodTypeAt(index));
    case kFieldRef:
    case kMethodRef:
    case kInterfaceMethodRef:
    case kDynamic:
    case kInvokeDynamic:
      return CheckMemberText(index);
    case kMethodHandle: {
      const auto [kind, member] = pool().MethodHandleAt(index);
      if (kind <= ReferenceKind::kPutStatic) return true;
      const bool constructs = kind == ReferenceKind::kNewInvokeSpecial;
      return constructs == (pool().MemberRefAt(member).name == "<init>") ||
             Malformed("Bad {} name at constant pool index {}",
                       {constructs ? "constructor" : "method", index});
    }
    default:
      return true;
  }
}

// The NameAndType is checked by itself; this checks that it suits its user.
bool ClassParser::CheckMemberText(uint32_t index) {
  const Tag tag = pool().TagAt(index);
  const uint16_t name_and_type = pool().SecondOperand(index);
  const auto [name, descriptor] = pool().NameAndTypeAt(name_and_type);
  const bool is_method = tag != Tag::kFieldRef && tag != Tag::kDynamic;
  if (descriptor.starts_with('(') != is_method) {
    return IllegalDescriptor(is_method ? "Method" : "Field", name, descriptor);
  }
  if (tag != Tag::kMethodRef || !name.starts_with('<')) return true;
  if (name != "<init>") {
    return Malformed("Bad method name at constant pool index {}",
                     {pool().FirstOperand(name_and_type)});
  }
  return descriptor.ends_with('V') ||
         IllegalDescriptor("Method", name, descriptor);
}

bool ClassParser::IsSpelled(uint16_t index, Spelling spelling) {
  if (!strict()) return true;
  const auto bit = static_cast<uint8_t>(1 << static_cast<int>(spelling));
  if ((checked_spellings_[index] & bit) != 0) return true;
  // Marked before the verdict, since a bad one ends the parse.
  checked_spellings_[index] |= bit;
  const std::string_view text = pool().Utf8At(index);
  switch (spelling) {
    case Spelling::kFieldName:
      return IsFieldName(text, name_rules());
    case Spelling::kMethodName:
      return IsMethodName(text, name_rules());
    case Spelling::kFieldDescriptor:
      return IsFieldDescriptor(text, name_rules());
    case Spelling::kMethodDescriptor:
      return IsMethodDescriptor(text, name_rules());
  }
  return false;
}

bool ClassParser::CheckFieldText(uint16_t name_index,
                                 uint16_t descriptor_index) {
  if (!IsSpelled(name_index, Spelling::kFieldName)) {
    return Fail("Illegal field name \"{}\" in class {class}",
                {pool().Utf8At(name_index)});
  }
  return descriptor_index == 0 ||
         IsSpelled(descriptor_index, Spelling::kFieldDescriptor) ||
         IllegalDescriptor("Field", pool().Utf8At(name_index),
                           pool().Utf8At(descriptor_index));
}

bool ClassParser::CheckMethodText(uint16_t name_index,
                                  uint16_t descriptor_index) {
  if (!IsSpelled(name_index, Spelling::kMethodName)) {
    return Fail("Illegal method name \"{}\" in class {class}",
                {pool().Utf8At(name_index)});
  }
  return IsSpelled(descriptor_index, Spelling::kMethodDescriptor) ||
         IllegalDescriptor("Method", pool().Utf8At(name_index),
                           pool().Utf8At(descriptor_index));
}

bool ClassParser::IllegalDescriptor(std::string_view kind,
                                    std::string_view name,
                                    std::string_view descriptor) {
  return Fail("{} \"{}\" in class {class} has illegal signature \"{}\"",
              {kind, name, descriptor});
}

}  // namespace tenon::classfile
