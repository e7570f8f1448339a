#include "classfile/verifier/verifier.h"

#include <optional>
#include <utility>

#include "classfile/verifier/machine.h"
#include "classfile/verifier/passes.h"
#include "classfile/verifier/type_system.h"

namespace tenon::classfile {
namespace {

using verifier::Technique;

std::optional<VerifyFailure> VerifyMethods(verifier::TypeSystem& types,
                                           Technique technique) {
  verifier::Machine machine(types, technique);
  for (const MethodInfo& method : types.file().methods) {
    if (method.code == nullptr) continue;
    machine.Enter(method);
    CheckStaticConstraints(machine);
    if (machine.ok()) {
      technique == Technique::kTypeChecking ? CheckTypes(machine)
                                            : InferTypes(machine);
    }
    if (!machine.ok()) return machine.failure();
  }
  return std::nullopt;
}

std::optional<VerifyFailure> VerifyInFull(verifier::TypeSystem& types) {
  const uint16_t version = types.file().major_version;
  if (version >= kJava6) {
    std::optional failure = VerifyMethods(types, Technique::kTypeChecking);
    // Version 50 may come with wrong stack maps, or none (JVMS 4.10).
    if (!failure || version > kJava6 || types.has_failed()) return failure;
  }
  return VerifyMethods(types, Technique::kInference);
}

}  // namespace

VerifyResult Verify(ClassHierarchy& hierarchy, const VerifyOptions& options) {
  verifier::TypeSystem types(hierarchy);
  if (options.earlier != nullptr && types.Confirms(*options.earlier)) {
    return {std::nullopt, options.earlier};
  }
  if (options.record_in != nullptr) types.StartRecording();
  if (std::optional failure = VerifyInFull(types)) return {std::move(failure)};
  if (options.record_in == nullptr) return {};
  return {std::nullopt, types.Record(*options.record_in)};
}

}  // namespace tenon::classfile
