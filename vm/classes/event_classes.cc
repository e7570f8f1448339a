#include "vm/classes/event_classes.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <vector>

#include "classfile/big_endian.h"
#include "classfile/constant_pool.h"

namespace tenon::vm {
namespace {

using classfile::ClassFile;
using classfile::Tag;

constexpr size_t kPoolCountOffset = 8;
constexpr uint16_t kOwn = classfile::kAccPrivate | classfile::kAccSynthetic;

struct AddedField {
  uint16_t flags;
  std::string_view name;
  std::string_view descriptor;
};
constexpr AddedField kFields[] = {
    {kOwn | classfile::kAccStatic, kEventConfiguration, "Ljava/lang/Object;"},
    {kOwn | classfile::kAccTransient, "startTime", "J"},
    {kOwn | classfile::kAccTransient, "duration", "J"}};

struct AddedMethod {
  std::string_view name;
  std::string_view descriptor;
  std::string_view code;
};
constexpr std::string_view kReturn = "\xb1";
constexpr std::string_view kReturnFalse = "\x03\xac";
constexpr AddedMethod kMethods[] = {{"begin", "()V", kReturn},
                                    {"end", "()V", kReturn},
                                    {"commit", "()V", kReturn},
                                    {"isEnabled", "()Z", kReturnFalse},
                                    {"shouldCommit", "()Z", kReturnFalse}};

std::string U2s(std::initializer_list<size_t> numbers) {
  std::string bytes;
  for (const size_t number : numbers) {
    bytes += {static_cast<char>(number >> 8), static_cast<char>(number)};
  }
  return bytes;
}

// Where the parts of a class file are, which has been parsed and so is sound.
class Outline {
 public:
  explicit Outline(const std::string& bytes)
      : bytes_(reinterpret_cast<const uint8_t*>(bytes.data())) {
    constexpr size_t kFlagsAndTwoClasses = 6;
    for (size_t index = 1, count = TakeU2(); index < count; ++index) {
      const uint8_t tag = bytes_[at_];
      if (Tag{tag} == Tag::kLong || Tag{tag} == Tag::kDouble) ++index;
      at_ += classfile::kEntryShapes[tag].size +
             (Tag{tag} == Tag::kUtf8 ? classfile::ReadU2(bytes_ + at_ + 1) : 0);
    }
    pool_end = at_;
    at_ += kFlagsAndTwoClasses;
    const size_t interfaces = TakeU2();
    at_ += 2 * interfaces;
    field_count = at_;
    TakeMembers();
    method_count = at_;
    methods = TakeMembers();
    methods_end = at_;
  }

  size_t pool_end;
  size_t field_count;
  size_t method_count;
  std::vector<size_t> methods;
  size_t methods_end;

 private:
  size_t TakeU2() {
    at_ += 2;
    return classfile::ReadU2(bytes_ + at_ - 2);
  }

  std::vector<size_t> TakeMembers() {
    constexpr size_t kFlagsAndTwoNames = 6;
    std::vector<size_t> starts(TakeU2());
    for (size_t& start : starts) {
      start = at_;
      at_ += kFlagsAndTwoNames;
      for (size_t attributes = TakeU2(); attributes > 0; --attributes) {
        at_ += 2 + 4 + size_t{classfile::ReadU4(bytes_ + at_ + 2)};
      }
    }
    return starts;
  }

  const uint8_t* bytes_;
  size_t at_ = kPoolCountOffset;
};

// They are final so that no source overrides them.
std::string WithoutFinalMethods(const ClassFile& file) {
  std::string bytes = file.OriginalBytes();
  const Outline outline(bytes);
  for (const size_t start : outline.methods) {
    bytes[start + 1] &= ~classfile::kAccFinal;
  }
  return bytes != file.OriginalBytes() ? bytes : "";
}

bool HasAnAddedMember(const ClassFile& file) {
  const auto has_field = [&](const AddedField& field) {
    return file.FindField(field.name, field.descriptor) != nullptr;
  };
  const auto has_method = [&](const AddedMethod& method) {
    return file.FindMethod(method.name, method.descriptor) != nullptr;
  };
  return std::ranges::any_of(kFields, has_field) ||
         std::ranges::any_of(kMethods, has_method);
}

std::string WithMembers(const ClassFile& file) {
  size_t pool_count = file.constant_pool.size();
  std::string pool;
  const auto text = [&](std::string_view utf8) {
    pool += static_cast<char>(Tag::kUtf8) + U2s({utf8.size()});
    pool += utf8;
    return pool_count++;
  };
  std::string fields;
  for (const auto& [flags, name, descriptor] : kFields) {
    fields += U2s({flags, text(name), text(descriptor), /*attributes=*/0});
  }
  const size_t code_attribute = text("Code");
  std::string methods;
  for (const auto& [name, descriptor, code] : kMethods) {
    std::string body = U2s({/*stack=*/1, /*locals=*/1, 0, code.size()});
    body += code;
    body += U2s({/*handlers=*/0, /*attributes=*/0});
    methods += U2s({classfile::kAccPublic | classfile::kAccSynthetic,
                    text(name), text(descriptor), /*attributes=*/1,
                    code_attribute, 0, body.size()});
    methods += body;
  }
  const size_t field_count = file.fields.size() + std::size(kFields);
  const size_t method_count = file.methods.size() + std::size(kMethods);
  if (std::max({pool_count, field_count, method_count}) > UINT16_MAX) return "";

  // From the end, so that the places before stay right.
  std::string bytes = file.OriginalBytes();
  const Outline outline(bytes);
  bytes.insert(outline.methods_end, methods);
  bytes.replace(outline.method_count, 2, fields + U2s({method_count}));
  bytes.replace(outline.field_count, 2, U2s({field_count}));
  bytes.insert(outline.pool_end, pool);
  bytes.replace(kPoolCountOffset, 2, U2s({pool_count}));
  return bytes;
}

}  // namespace

std::string AmendedEventClass(const ClassFile& file) {
  if (file.name == "jdk/jfr/Event") return WithoutFinalMethods(file);
  if (file.Is(classfile::kAccAbstract) || HasAnAddedMember(file)) return "";
  return WithMembers(file);
}

}  // namespace tenon::vm
