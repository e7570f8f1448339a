#include "classfile/testing/class_builder.h"

#include <span>

#include "base/check.h"
#include "classfile/parser.h"

namespace tenon::classfile {
namespace {

Blob Counted(const std::vector<Blob>& items) {
  Blob list = U2(static_cast<int>(items.size()));
  for (const Blob& item : items) list.Append(item);
  return list;
}

}  // namespace

Blob::Blob(std::initializer_list<Blob> parts) {
  for (const Blob& part : parts) Append(part);
}

void Blob::Append(const Blob& other) {
  bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
}

Blob U2(int value) { return {value >> 8, value}; }
Blob U4(int value) { return {U2(value >> 16), U2(value)}; }

ClassBuilder::ClassBuilder(std::string_view name, uint16_t version,
                           std::string_view super)
    : version_(version) {
  identity_ = {U2(kAccPublic), U2(Class(name)),
               U2(super.empty() ? 0 : Class(super)), U2(0)};
}

uint16_t ClassBuilder::Constant(Tag tag, const Blob& operands) {
  const uint16_t index = pool_size_;
  pool_.Append({static_cast<int>(tag), operands});
  pool_size_ += tag == Tag::kLong || tag == Tag::kDouble ? 2 : 1;
  return index;
}

uint16_t ClassBuilder::Utf8(std::string_view text) {
  Blob operands = U2(static_cast<int>(text.size()));
  for (const char c : text) operands.Append(static_cast<uint8_t>(c));
  return Constant(Tag::kUtf8, operands);
}

uint16_t ClassBuilder::Class(std::string_view name) {
  return Constant(Tag::kClass, U2(Utf8(name)));
}

uint16_t ClassBuilder::Member(Tag tag, std::string_view holder,
                              std::string_view name,
                              std::string_view descriptor) {
  const uint16_t member =
      Constant(Tag::kNameAndType, {U2(Utf8(name)), U2(Utf8(descriptor))});
  return Constant(tag, {U2(Class(holder)), U2(member)});
}

Blob ClassBuilder::Attribute(std::string_view name, const Blob& body) {
  return {U2(Utf8(name)), U4(body.size()), body};
}

void ClassBuilder::AddField(uint16_t flags, std::string_view name,
                            std::string_view descriptor,
                            const std::vector<Blob>& attributes) {
  fields_.push_back(
      {U2(flags), U2(Utf8(name)), U2(Utf8(descriptor)), Counted(attributes)});
}

void ClassBuilder::AddMethod(const MethodSpec& method) {
  std::vector<Blob> attributes = method.attributes;
  if (method.code.size() != 0) {
    Blob handlers = U2(static_cast<int>(method.handlers.size()));
    for (const auto [start, end, handler, type] : method.handlers) {
      handlers.Append({U2(start), U2(end), U2(handler), U2(type)});
    }
    attributes.push_back(Attribute(
        "Code",
        {U2(method.max_stack), U2(method.max_locals), U4(method.code.size()),
         method.code, handlers, Counted(method.code_attributes)}));
  }
  methods_.push_back({U2(method.flags), U2(Utf8(method.name)),
                      U2(Utf8(method.descriptor)), Counted(attributes)});
}

void ClassBuilder::AddAttribute(std::string_view name, const Blob& body) {
  attributes_.push_back(Attribute(name, body));
}

std::vector<uint8_t> ClassBuilder::Build() const {
  return Blob{U2(0xcafe),          U2(0xbabe),       U2(0),
              U2(version_),        U2(pool_size_),   pool_,
              identity_,           Counted(fields_), Counted(methods_),
              Counted(attributes_)}
      .bytes();
}

const ClassFile& ClassBuilder::Parse(Arena& arena) const {
  const std::vector<uint8_t> bytes = Build();
  const ParseResult result =
      classfile::Parse(arena.Copy(std::span(bytes)), arena, {});
  if (result.class_file == nullptr) Fatal("%s", result.error.message.c_str());
  return *result.class_file;
}

}  // namespace tenon::classfile
