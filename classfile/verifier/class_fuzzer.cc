// An input is a class file. If it parses it is verified, and if it verifies it
// is given to the analyses, which trust the verifier.

#include <cstdint>
#include <string>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "classfile/null_pointer_message.h"
#include "classfile/parser.h"
#include "classfile/reference_map.h"
#include "classfile/testing/jdk.h"
#include "classfile/testing/world.h"
#include "tools/fuzz/fuzz.h"

namespace tenon::fuzz {
namespace {

using classfile::ClassFile;
using classfile::LoadedClass;

// The VM verifies only a class whose superclasses have loaded.
bool HasSuperclasses(classfile::World& world, const ClassFile& file) {
  if (file.super_class_index == 0) return true;
  world.SetSelf(file);
  const LoadedClass* loaded = world.Load(file.super_name());
  if (loaded == nullptr) return false;
  while (loaded != nullptr && loaded != world.Self()) {
    loaded = world.SuperclassOf(loaded);
  }
  return loaded == nullptr;
}

void Analyse(const ClassFile& file, Arena& arena) {
  for (const classfile::MethodInfo& method : file.methods) {
    if (method.code == nullptr) continue;
    const auto& map =
        *classfile::ReferenceMap::Build(file.constant_pool, method, arena);
    for (const auto at : classfile::Instructions(method.code->bytecode)) {
      if (!map.IsReachable(at.bci())) continue;
      const uint32_t slots = method.code->max_locals + method.code->max_stack;
      map.ForEachReference(
          at.bci(), [](uint32_t) { return 0; },
          [&](uint32_t slot) { TENON_CHECK(slot < slots); });
      // Each message analyses the whole method.
      if (at.bci() < 64) {
        classfile::NullPointerMessage(file.constant_pool, method, at.bci());
      }
    }
  }
}

}  // namespace

std::vector<std::string> Seeds() {
  const auto of_jdk = [](std::string_view name) {
    const auto bytes = classfile::JdkImage().FindClass("java.base", name);
    return std::string(bytes.begin(), bytes.end());
  };
  std::vector<std::string> seeds = {
      of_jdk("java/util/function/Predicate"),
      of_jdk("java/lang/Deprecated"),
      of_jdk("java/util/FormattableFlags"),
      of_jdk("java/time/DayOfWeek"),
      of_jdk("java/lang/constant/ConstantDesc"),
      of_jdk("java/security/interfaces/RSAKey"),
      of_jdk("java/net/UnixDomainSocketAddress$Ser"),
      of_jdk("jdk/internal/foreign/abi/VMStorage")};
  // These also go through type inference, as classes of Java 5.
  for (const char* name : {"java/util/Stack", "java/io/PushbackReader",
                           "java/lang/CharacterData", "java/util/zip/CRC32C"}) {
    seeds.push_back(of_jdk(name));
    seeds.emplace_back(of_jdk(name))[7] = classfile::kJava5;
  }
  return seeds;
}

bool Try(std::string_view input) {
  static classfile::World world;
  Arena arena;
  const ClassFile* file =
      classfile::Parse(
          {reinterpret_cast<const uint8_t*>(input.data()), input.size()}, arena,
          {.vm_annotations = true})
          .class_file;
  if (file == nullptr || !HasSuperclasses(world, *file)) return false;
  const classfile::VerifyResult first =
      world.Verify(*file, {.record_in = &arena});
  if (first.failure) return false;
  TENON_CHECK(!world.Verify(*file, {.earlier = first.record}).failure);
  Analyse(*file, arena);
  return true;
}

}  // namespace tenon::fuzz
