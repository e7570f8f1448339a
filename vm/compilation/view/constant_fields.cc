#include "vm/compilation/view/constant_fields.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"
#include "vm/core/loader.h"
#include "vm/core/metadata.h"

namespace tenon::vm::compiler {
namespace {

using classfile::Opcode;

// Reflection could change these packages' final fields only if they were
// opened, and the library counts on their being folded.
constexpr std::string_view kTrustedPackages[] = {"java/lang",
                                                 "java/lang/invoke",
                                                 "java/lang/foreign",
                                                 "java/lang/reflect",
                                                 "jdk/internal/foreign",
                                                 "jdk/internal/foreign/layout",
                                                 "jdk/internal/reflect",
                                                 "jdk/internal/vm/vector",
                                                 "jdk/incubator/vector",
                                                 "sun/invoke/util"};

bool IsTrustedClass(const Class& klass) {
  const std::string_view name = klass.name->view();
  return klass.loader->is_boot() &&
         (std::ranges::count(kTrustedPackages, classfile::PackageOf(name)) !=
              0 ||
          name.starts_with("java/util/Optional") ||
          (name.starts_with("java/util/concurrent/atomic/") &&
           name.ends_with("UpdaterImpl")));
}

bool UpdatesFinalsLate(const Method& method) {
  if (method.info->code == nullptr) return false;
  const Class& klass = *method.holder;
  for (const auto instruction :
       classfile::Instructions(method.info->code->bytecode)) {
    const Opcode opcode = instruction.opcode();
    if ((opcode != Opcode::kPutstatic || method.info->IsClassInitializer()) &&
        (opcode != Opcode::kPutfield || method.info->IsConstructor())) {
      continue;
    }
    const std::string_view name =
        klass.pool().MemberRefAt(instruction.pool_index()).name;
    if (std::ranges::any_of(klass.fields, [name](const Field& field) {
          return field.Is(classfile::kAccFinal) && field.name->view() == name;
        })) {
      return true;
    }
  }
  return false;
}

// Before Java 9, any method of a class may store into its final fields.
bool UpdatesFinalsLate(const Class& klass) {
  if (klass.file->major_version >= classfile::kJava9) return false;
  if (const std::optional<bool> known = klass.updates_finals_late) {
    return *known;
  }
  const bool answer = std::ranges::any_of(
      klass.methods,
      [](const Method& method) { return UpdatesFinalsLate(method); });
  klass.updates_finals_late = answer;
  return answer;
}

bool IsOfBootClass(const Field& field, std::string_view class_name) {
  return field.holder->loader->is_boot() &&
         field.holder->name->view() == class_name;
}

}  // namespace

bool IsCallSiteTarget(const Field& field) {
  return IsOfBootClass(field, "java/lang/invoke/CallSite") &&
         field.name->view() == "target";
}

bool IsConstantField(const Field& field) {
  if (!field.Is(classfile::kAccFinal) || IsCallSiteTarget(field)) return false;
  // System.in, out and err have native setters.
  if (field.is_static() && (!field.holder->is_initialized() ||
                            IsOfBootClass(field, "java/lang/System"))) {
    return false;
  }
  return (field.IsTrustedFinal() || IsTrustedClass(*field.holder)) &&
         !UpdatesFinalsLate(*field.holder);
}

bool IsSetOnce(const Field& field) {
  return !field.is_static() && !IsCallSiteTarget(field) &&
         !UpdatesFinalsLate(*field.holder);
}

bool MayUpdate(const Method& method, const Field& field) {
  if (!field.Is(classfile::kAccFinal)) return true;
  return field.holder == method.holder &&
         (method.holder->file->major_version < classfile::kJava9 ||
          (field.is_static() ? method.info->IsClassInitializer()
                             : method.info->IsConstructor()));
}

}  // namespace tenon::vm::compiler
