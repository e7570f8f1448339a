#include "classfile/class_file.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "classfile/shared_text.h"

namespace tenon::classfile {
namespace {

template <typename Member>
const Member* FindMember(std::span<const Member> members, std::string_view name,
                         std::string_view descriptor) {
  for (const Member& member : members) {
    if (member.name == name && member.descriptor == descriptor) return &member;
  }
  return nullptr;
}

constexpr size_t kLengthSize = 4;  // Of an attribute.
constexpr size_t kReflectedAttributes = 6;
constexpr int kPresenceShift = 16;

ByteSpan AttributeAt(const uint8_t* body) {
  return {body, body != nullptr ? ReadU4(body - kLengthSize) : 0};
}

}  // namespace

constinit const std::array<EntryShape, 256> kEntryShapes = [] {
  using enum Tag;
  std::array<EntryShape, 256> shapes{};
  const auto at = [&shapes](Tag tag) -> EntryShape& {
    return shapes[static_cast<uint8_t>(tag)];
  };
  at(kUtf8) = at(kClass) = at(kString) = {3};
  at(kInteger) = at(kFloat) = at(kNameAndType) = {5};
  at(kFieldRef) = at(kMethodRef) = at(kInterfaceMethodRef) = {5};
  at(kLong) = at(kDouble) = {9};
  at(kMethodHandle) = {4, kJava7};
  at(kMethodType) = {3, kJava7};
  at(kInvokeDynamic) = {5, kJava7};
  at(kDynamic) = {5, kJava11};
  at(kModule) = at(kPackage) = {3, kJava9};
  return shapes;
}();

DebugTables Code::debug_tables() const {
  const auto at = [this](uint32_t offset) {
    return offset != 0 ? exception_table.bytes().data() + offset : nullptr;
  };
  return {Table<LineNumber>(at(line_numbers_)),
          Table<LocalVariable>(at(local_variables_)),
          AttributeAt(at(stack_map_table_))};
}

void Code::PointTo(const DebugTables& tables) {
  const auto offset_of = [this](ByteSpan table) {
    if (table.data() == nullptr) return uint32_t{0};
    return static_cast<uint32_t>(table.data() - exception_table.bytes().data());
  };
  line_numbers_ = offset_of(tables.line_numbers.bytes());
  local_variables_ = offset_of(tables.local_variables.bytes());
  stack_map_table_ = offset_of(tables.stack_map_table);
}

void Code::CopyTables(Table<ExceptionHandler> handlers,
                      const DebugTables& tables, Arena& arena) {
  std::vector<uint8_t> all;
  const auto append = [&all](ByteSpan table, size_t prefix = 0) {
    if (table.empty()) return uint32_t{0};
    all.insert(all.end(), table.data() - prefix, table.data() + table.size());
    return static_cast<uint32_t>(all.size() - table.size());
  };
  append(handlers.bytes());
  line_numbers_ = append(tables.line_numbers.bytes());
  local_variables_ = append(tables.local_variables.bytes());
  stack_map_table_ = append(tables.stack_map_table, kLengthSize);
  exception_table = Table<ExceptionHandler>(arena.Copy(std::span(all)).data());
}

ReflectionData Reflected::reflection() const {
  if (words_ == nullptr) return {};
  std::array<const uint8_t*, kReflectedAttributes> starts = {};
  const uintptr_t* next = words_ + 1;
  for (size_t i = 0; i < starts.size(); ++i) {
    if ((words_[0] >> (kPresenceShift + i) & 1) == 0) continue;
    starts[i] = Address(*next++).As<const uint8_t>();
  }
  return {.signature_index = static_cast<uint16_t>(words_[0]),
          .annotations = AttributeAt(starts[0]),
          .type_annotations = AttributeAt(starts[1]),
          .parameter_annotations = AttributeAt(starts[2]),
          .annotation_default = AttributeAt(starts[3]),
          .checked_exceptions = IndexTable(starts[4]),
          .parameters = Table<MethodParameter, 1>(starts[5])};
}

void Reflected::SetReflection(const ReflectionData& data, Arena& arena) {
  const std::array<const uint8_t*, kReflectedAttributes> starts = {
      data.annotations.data(),
      data.type_annotations.data(),
      data.parameter_annotations.data(),
      data.annotation_default.data(),
      data.checked_exceptions.bytes().data(),
      data.parameters.bytes().data()};
  std::array<uintptr_t, 1 + kReflectedAttributes> words = {
      data.signature_index};
  size_t count = 1;
  for (size_t i = 0; i < starts.size(); ++i) {
    if (starts[i] == nullptr) continue;
    words[0] |= uintptr_t{1} << (kPresenceShift + i);
    words[count++] = Address(starts[i]).value();
  }
  words_ = words[0] != 0 ? arena.Copy(std::span(words.data(), count)).data()
                         : nullptr;
}

int Code::LineAt(uint32_t bci) const {
  // The entries are in no order; the nearest one at or before `bci` counts.
  int line = -1;
  uint32_t nearest = 0;
  for (const LineNumber entry : debug_tables().line_numbers) {
    if (entry.start_bci == bci) return entry.line;
    if (entry.start_bci < bci && entry.start_bci >= nearest) {
      nearest = entry.start_bci;
      line = entry.line;
    }
  }
  return line;
}

std::string ClassFile::OriginalBytes() const {
  if (text_holder != nullptr && !bytes.empty()) return RestoreText(bytes);
  return {bytes.begin(), bytes.end()};
}

uint64_t ClassFile::Fingerprint() const {
  const std::atomic_ref known(fingerprint);
  if (known.load(std::memory_order_relaxed) == 0) {
    const std::hash<std::string_view> hash;
    known =
        text_holder != nullptr
            ? hash(OriginalBytes())
            : hash({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }
  return known.load(std::memory_order_relaxed);
}

const FieldInfo* ClassFile::FindField(std::string_view field_name,
                                      std::string_view descriptor) const {
  return FindMember(fields, field_name, descriptor);
}

const MethodInfo* ClassFile::FindMethod(std::string_view method_name,
                                        std::string_view descriptor) const {
  return FindMember(methods, method_name, descriptor);
}

}  // namespace tenon::classfile
