#include "classfile/class_file.h"

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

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

}  // namespace

int Code::LineAt(uint32_t bci) const {
  // The entries are in no order; the nearest one at or before `bci` counts.
  int line = -1;
  uint32_t nearest = 0;
  for (const LineNumber entry : line_numbers) {
    if (entry.start_bci == bci) return entry.line;
    if (entry.start_bci < bci && entry.start_bci >= nearest) {
      nearest = entry.start_bci;
      line = entry.line;
    }
  }
  return line;
}

uint64_t ClassFile::Fingerprint() const {
  const std::atomic_ref known(fingerprint);
  if (known.load(std::memory_order_relaxed) == 0) {
    known = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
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
