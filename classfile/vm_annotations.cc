#include "classfile/vm_annotations.h"

#include <cstdint>
#include <optional>
#include <string_view>

#include "classfile/byte_reader.h"

namespace tenon::classfile {
namespace {

constexpr int kDeepestNesting = 64;

std::optional<VmAnnotation> Recognize(std::string_view type) {
  using enum VmAnnotation;
  constexpr std::string_view kPackage = "Ljdk/internal/vm/annotation/";
  if (type.starts_with(kPackage)) {
    type.remove_prefix(kPackage.size());
    if (type == "ForceInline;") return kForceInline;
    if (type == "DontInline;") return kDontInline;
    if (type == "IntrinsicCandidate;") return kIntrinsicCandidate;
    if (type == "Hidden;") return kHidden;
    if (type == "Stable;") return kStable;
    if (type == "ChangesCurrentThread;") return kChangesCurrentThread;
    if (type == "ReservedStackAccess;") return kReservedStackAccess;
    if (type == "Contended;") return kContended;
    return std::nullopt;
  }
  if (type == "Ljdk/internal/reflect/CallerSensitive;") return kCallerSensitive;
  if (type == "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;") return kScoped;
  if (type == "Ljava/lang/invoke/LambdaForm$Compiled;") {
    return kLambdaFormCompiled;
  }
  return std::nullopt;
}

// Skips a counted list of element values, each after its name if `named`.
bool SkipValues(ByteReader& reader, bool named, int depth) {
  if (depth > kDeepestNesting) return false;
  for (uint16_t count = reader.U2(); count > 0 && reader.ok(); --count) {
    if (named) reader.U2();
    const uint8_t tag = reader.U1();
    if (tag != '[') reader.U2();
    if (tag == 'e') reader.U2();
    if ((tag == '[' || tag == '@') &&
        !SkipValues(reader, tag == '@', depth + 1)) {
      return false;
    }
  }
  return reader.ok();
}

}  // namespace

VmAnnotations FindVmAnnotations(const ConstantPool& pool,
                                ByteSpan annotations) {
  VmAnnotations found;
  ByteReader reader(annotations);
  for (uint16_t count = reader.U2(); count > 0; --count) {
    const uint16_t type = reader.U2();
    if (pool.TagAt(type) != Tag::kUtf8 || !SkipValues(reader, true, 0)) break;
    if (const auto annotation = Recognize(pool.Utf8At(type))) {
      found.Add(*annotation);
    }
  }
  return found;
}

}  // namespace tenon::classfile
