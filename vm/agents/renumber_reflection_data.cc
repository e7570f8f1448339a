// Java decodes annotations itself, from their bytes and the class's pool
// (JVMS 4.7.16 to 4.7.22).

#include <algorithm>
#include <vector>

#include "classfile/big_endian.h"
#include "vm/agents/byte_writer.h"
#include "vm/agents/renumbering.h"

namespace tenon::vm::agents {
namespace {

using classfile::ByteSpan;

// Patches a copy of an attribute. Nobody has checked it, so it may end
// anywhere; reflection will then find the same fault in the copy.
class AnnotationPatcher {
 public:
  AnnotationPatcher(std::span<uint8_t> bytes, MergedPool& pool)
      : rest_(bytes), pool_(pool) {}

  void Annotations() {
    for (size_t left = U2(); left > 0 && !rest_.empty(); --left) Annotation();
  }
  void ParameterAnnotations() {
    for (size_t left = U1(); left > 0; --left) Annotations();
  }
  void TypeAnnotations() {
    for (size_t left = U2(); left > 0 && !rest_.empty(); --left) {
      SkipTarget();
      Skip(U1() * 2);  // The path.
      Annotation();
    }
  }
  void DefaultValue() { Values({.left = 1, .are_named = false}); }

 private:
  // The elements of an annotation or of an array.
  struct List {
    size_t left;
    bool are_named;
  };

  void Skip(size_t count) {
    rest_ = rest_.subspan(std::min(count, rest_.size()));
  }
  size_t U1() {
    const uint8_t value = rest_.empty() ? 0 : rest_.front();
    Skip(1);
    return value;
  }
  size_t U2() {
    const size_t high = U1();
    return high << 8 | U1();
  }
  void Index() {
    if (rest_.size() >= 2) {
      const uint16_t index = pool_.IndexOf(classfile::ReadU2(rest_.data()));
      rest_[0] = static_cast<uint8_t>(index >> 8);
      rest_[1] = static_cast<uint8_t>(index);
    }
    Skip(2);
  }

  List BeginAnnotation() {
    Index();
    return {.left = U2(), .are_named = true};
  }
  void Annotation() { Values(BeginAnnotation()); }

  // Without recursion, since only the attribute's size limits the nesting.
  void Values(List outermost) {
    std::vector<List> open = {outermost};
    while (!open.empty() && !rest_.empty()) {
      if (open.back().left-- == 0) {
        open.pop_back();
        continue;
      }
      if (open.back().are_named) Index();
      const size_t tag = U1();
      if (tag == '@') {
        open.push_back(BeginAnnotation());
      } else if (tag == '[') {
        open.push_back({.left = U2(), .are_named = false});
      } else {
        Index();
        if (tag == 'e') Index();
      }
    }
  }

  // JVMS tables 4.7.20-A and B. No target holds an index into the pool.
  void SkipTarget() {
    const size_t kind = U1();
    if (kind <= 0x01 || kind == 0x16) return Skip(1);  // A parameter's number.
    if (kind >= 0x13 && kind <= 0x15) return;  // A field, result or receiver.
    if (kind == 0x40 || kind == 0x41) return Skip(U2() * 6);  // Live ranges.
    Skip(kind >= 0x47 ? 3 : 2);
  }

  std::span<uint8_t> rest_;
  MergedPool& pool_;
};

classfile::Table<classfile::MethodParameter, 1> RenumberParameters(
    classfile::Table<classfile::MethodParameter, 1> parameters,
    MergedPool& pool) {
  if (!parameters.present()) return {};
  ByteWriter table;
  table.U1(parameters.size());
  for (const auto [name, flags] : parameters) {
    const uint16_t index = pool.IndexOf(name);
    // 0 means that it has no name, so a bad index must stay a bad one.
    table.U2(index == 0 && name != 0 ? UINT16_MAX : index).U2(flags);
  }
  return classfile::Table<classfile::MethodParameter, 1>(
      pool.lineage().Keep(table.bytes()).data());
}

}  // namespace

void RenumberReflectionData(classfile::Reflected& owner, MergedPool& pool,
                            Arena& arena) {
  classfile::ReflectionData data = owner.reflection();
  const auto patch = [&](ByteSpan& attribute,
                         void (AnnotationPatcher::*contents)()) {
    if (attribute.data() == nullptr) return;
    std::vector<uint8_t> copy(attribute.begin(), attribute.end());
    (AnnotationPatcher(copy, pool).*contents)();
    ByteWriter with_length;
    with_length.U4(copy.size());
    for (const uint8_t byte : copy) with_length.U1(byte);
    attribute = pool.lineage().Keep(with_length.bytes()).last(copy.size());
  };
  patch(data.annotations, &AnnotationPatcher::Annotations);
  patch(data.type_annotations, &AnnotationPatcher::TypeAnnotations);
  patch(data.parameter_annotations, &AnnotationPatcher::ParameterAnnotations);
  patch(data.annotation_default, &AnnotationPatcher::DefaultValue);
  data.signature_index = pool.IndexOf(data.signature_index);
  data.checked_exceptions = pool.IndicesOf(data.checked_exceptions);
  data.parameters = RenumberParameters(data.parameters, pool);
  owner.SetReflection(data, arena);
}

}  // namespace tenon::vm::agents
