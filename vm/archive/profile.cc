#include "vm/archive/profile.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cds/fingerprint.h"
#include "vm/agents/agents.h"
#include "vm/archive/archive.h"
#include "vm/archive/conditions.h"
#include "vm/archive/record_stream.h"
#include "vm/archive/snapshot.h"
#include "vm/compiler/archiving.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_loading.h"
#include "vm/core/class_table.h"
#include "vm/core/method_code.h"
#include "vm/interpreter/prelinking.h"

namespace tenon::vm::archive {
namespace {

constexpr std::string_view kMagic = "Tenon archive profile 2";

// A call spends budget.
bool HasRun(const MethodCode& code) {
  MethodCode untouched;
  untouched.method = code.method;
  compiler::OnMethodArchived(&untouched);
  return code.call_budget != untouched.call_budget;
}

std::string DescribeMethods(const Class* klass) {
  std::string methods;
  for (const Method& method : klass->methods) {
    MethodCode* code = method.code;
    if (code == nullptr) continue;
    std::string linked(method.info->code->bytecode.size() / 8 + 1, '\0');
    ForEachLinkedInstruction(code, [&linked](uint32_t bci) {
      linked[bci / 8] = static_cast<char>(linked[bci / 8] | 1 << bci % 8);
    });
    AppendRecord(methods, method.name->view());
    AppendRecord(methods, method.descriptor->view());
    AppendRecord(methods, linked);
    AppendRecord(methods, HasRun(*code) ? "ran" : "");
  }
  return methods;
}

std::string SealOf(std::string_view code) {
  return BuildId() + cds::Fingerprint::Of(code).ToHex();
}

}  // namespace

std::string Profile::Record() {
  std::string encoded;
  AppendRecord(encoded, kMagic);
  AppendRecord(encoded,
               absl::StrCat(mapped != nullptr ? mapped->generation + 1 : 0));
  const std::string code = compiler::SaveCode();
  AppendRecord(encoded, code);
  AppendRecord(encoded, SealOf(code));
  AppendRecord(encoded, compiler::CodeUseSoFar().report);
  ForEachLoadedClass([&](const Class* klass) {
    if (klass->file == nullptr || klass->is_hidden || IsStandIn(klass) ||
        agents::WasChanged(*klass)) {
      return;
    }
    const bool is_jdk = klass->is_jdk;
    const classfile::ByteSpan bytes = klass->file->bytes;
    AppendRecord(encoded, klass->name->view());
    AppendRecord(encoded, {reinterpret_cast<const char*>(bytes.data()),
                           is_jdk ? 0 : bytes.size()});
    AppendRecord(encoded, DescribeMethods(klass));
  });
  return encoded;
}

std::optional<Profile> Profile::Decode(std::string_view encoded) {
  Profile profile;
  if (TakeRecord(encoded) != kMagic ||
      !absl::SimpleAtoi(TakeRecord(encoded), &profile.generation)) {
    return std::nullopt;
  }
  profile.code = TakeRecord(encoded);
  if (TakeRecord(encoded) != SealOf(profile.code)) profile.code = {};
  profile.code_use = TakeRecord(encoded);
  while (!encoded.empty()) {
    ClassUse& use = profile.classes.emplace_back();
    use.name = TakeRecord(encoded);
    use.bytes = TakeRecord(encoded);
    for (std::string_view methods = TakeRecord(encoded); !methods.empty();) {
      use.methods.push_back({TakeRecord(methods), TakeRecord(methods),
                             TakeRecord(methods),
                             !TakeRecord(methods).empty()});
    }
  }
  return profile;
}

}  // namespace tenon::vm::archive
