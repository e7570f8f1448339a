// A redefined class keeps its Class, its Fields and its Methods, and they take
// on the new version. So whatever points to one stays right: vtables,
// selections, call sites, inline caches, MemberNames, jmethodIDs and
// reflection's slots.
//
// What has to keep the old version is the frames, and they do not name a Method
// but its MethodCode. That is handed to a copy of the Method:
//
//   before   callers --> Method <--> MethodCode <-- frames
//
//   after    callers --> Method (new bytecode, and no MethodCode yet)
//                        copy   <--> MethodCode <-- frames
//
// The copy's holder is the same class. Its bytecode still makes sense there,
// because the new constant pool begins with all of the old one.

#include "vm/agents/replacement.h"

#include <cstring>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "vm/compiler/compiler.h"
#include "vm/core/class_builder.h"
#include "vm/core/class_table.h"
#include "vm/core/known.h"
#include "vm/core/method_code.h"
#include "vm/core/objects.h"

namespace tenon::vm::agents {
namespace {

using classfile::MethodInfo;

constinit KnownField<int32_t> redefinition_count("java/lang/Class",
                                                 "classRedefinedCount");

void MakeObsolete(Method& method, ChangedFile& version) {
  MethodCode* code = method.code;
  if (code == nullptr) return;
  auto* obsolete = method.holder->group->arena.New<ObsoleteMethod>();
  std::memcpy(static_cast<void*>(&obsolete->method), &method, sizeof(method));
  obsolete->next = std::exchange(version.obsolete_methods, obsolete);
  code->method = &obsolete->method;
  method.code = nullptr;
}

void ReplaceMethods(Class& klass, ChangedFile& version) {
  std::map<std::pair<std::string_view, std::string_view>, const MethodInfo*>
      by_signature;
  for (const MethodInfo& info : version.methods) {
    by_signature[{info.name, info.descriptor}] = &info;
  }
  for (Method& method : klass.methods) {
    MakeObsolete(method, version);
    SetBody(method, version,
            *by_signature[{method.info->name, method.info->descriptor}]);
  }
}

// What has been resolved stays so, for old code and new.
void GrowResolved(Class& klass, const ChangedFile& version) {
  auto* resolved = static_cast<std::atomic<void*>*>(klass.group->arena.Allocate(
      Bytes(sizeof(void*)) * version.constant_pool.size()));
  for (uint16_t i = 0; i < klass.pool().size(); ++i) {
    resolved[i] = klass.resolved[i].load();
  }
  klass.resolved = resolved;
  for (ObsoleteMethod* old = version.obsolete_methods; old != nullptr;
       old = old->next) {
    old->method.code.load()->resolved = resolved;
  }
}

void ReplaceVersion(Class& klass, ChangedFile& version) {
  if (const ChangedFile* old = ChangedFile::Of(klass)) {
    version.obsolete_methods = old->obsolete_methods;
  }
  ReplaceMethods(klass, version);
  GrowResolved(klass, version);
  for (size_t i = 0; i < klass.fields.size(); ++i) {
    klass.fields[i].info = &version.fields[i];
  }
  klass.file = &version;
  if (klass.updates_finals_late.load() == false) {
    klass.updates_finals_late = std::nullopt;
  }
}

// Reflection caches a class's inherited members and annotations too.
void OutdateReflection(const Versions& versions) {
  ForEachLoadedClass([&](Class* klass) {
    Class* changed = klass;
    while (changed != nullptr && !versions.contains(changed)) {
      changed = changed->super;
    }
    if (changed == nullptr || !Revive(*klass->group)) return;
    const Ref mirror = MirrorOf(klass);
    redefinition_count.Set(mirror, redefinition_count.Get(mirror) + 1);
  });
}

}  // namespace

void Replace(Thread& thread, const Versions& versions) {
  std::vector<Class*> classes;
  for (const auto [klass, version] : versions) {
    if (version != nullptr) classes.push_back(klass);
  }
  if (!classes.empty()) {
    compiler::RedefineClasses(thread, classes, [&] {
      for (Class* klass : classes) ReplaceVersion(*klass, *versions.at(klass));
    });
  }
  OutdateReflection(versions);
}

}  // namespace tenon::vm::agents
