// A redefined class keeps its Class, its Fields and its Methods, and they take
// on the new version. So whatever points to one stays right: vtables,
// selections, call sites, MemberNames, jmethodIDs and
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
// because the new constant pool begins with all of the old one. versions.h says
// how long it stays.

#include "vm/agents/replacement.h"

#include <cstring>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "vm/classes/class_builder.h"
#include "vm/classes/events.h"
#include "vm/compiler/compiler.h"
#include "vm/core/class_table.h"
#include "vm/core/method_code.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"

namespace tenon::vm::agents {
namespace {

using classfile::ClassFile;
using classfile::MethodInfo;

constinit KnownField<int32_t> redefinition_count("java/lang/Class",
                                                 "classRedefinedCount");

void MakeObsolete(Method& method, Lineage& lineage) {
  MethodCode* code = method.code;
  if (code == nullptr) return;
  auto* obsolete = ArenaOf(method).New<ObsoleteMethod>();
  std::memcpy(static_cast<void*>(&obsolete->method), &method, sizeof(method));
  obsolete->info = *method.info;
  obsolete->method.info = &obsolete->info;
  obsolete->version = lineage.current;
  obsolete->next = std::exchange(lineage.obsolete_methods, obsolete);
  code->method = &obsolete->method;
  method.code = nullptr;
}

// The new version's text is about to be freed.
template <typename Member>
void Overwrite(Member& member, Member next) {
  next.name = member.name;
  next.descriptor = member.descriptor;
  member = next;
}

void ReplaceMembers(Class& klass, Lineage& lineage, const ClassFile& next) {
  std::map<std::pair<std::string_view, std::string_view>, const MethodInfo*>
      by_signature;
  for (const MethodInfo& info : next.methods) {
    by_signature[{info.name, info.descriptor}] = &info;
  }
  for (size_t i = 0; i < klass.methods.size(); ++i) {
    Method& method = klass.methods[i];
    MethodInfo& info = lineage.methods[i];
    MakeObsolete(method, lineage);
    Overwrite(info, *by_signature[{info.name, info.descriptor}]);
    SetBody(method, next, info);
    method.is_replaced = true;
  }
  for (size_t i = 0; i < klass.fields.size(); ++i) {
    Overwrite(lineage.fields[i], next.fields[i]);
    klass.fields[i].info = &lineage.fields[i];
  }
  for (size_t i = 0; i < next.record_components.size(); ++i) {
    Overwrite(lineage.record_components[i], next.record_components[i]);
  }
}

// What has been resolved stays so, for old code and new.
void GrowResolved(Class& klass, Lineage& lineage, uint32_t pool_size) {
  if (pool_size <= lineage.resolvable_indices) return;
  const uint32_t old_size = lineage.resolvable_indices;
  lineage.resolvable_indices = pool_size + pool_size / 4;
  klass.resolved =
      klass.resolved.Grown(old_size, lineage.resolvable_indices, lineage.arena);
  for (ObsoleteMethod* old = lineage.obsolete_methods; old != nullptr;
       old = old->next) {
    old->method.code.load()->resolved_slots = klass.resolved.slots();
  }
}

void ReplaceVersion(Class& klass, Candidate& candidate) {
  Lineage& lineage = LineageOf(klass);
  ClassFile& next = *candidate.file;
  ReplaceMembers(klass, lineage, next);
  GrowResolved(klass, lineage, next.constant_pool.size());
  next.name = lineage.file.name;
  next.fields = lineage.fields;
  next.methods = lineage.methods;
  next.record_components = lineage.record_components;
  next.text_holder = lineage.file.text_holder;
  lineage.file = ChangedFile(next, candidate.version->original);
  klass.file = &lineage.file;
  AdoptVersion(klass, std::move(candidate.version));
  if (klass.updates_finals_late.load() == false) {
    klass.updates_finals_late = std::nullopt;
  }
}

// Reflection caches a class's inherited members and annotations too.
void OutdateReflection(const Candidates& candidates) {
  ForEachLoadedClass([&](Class* klass) {
    Class* changed = klass;
    while (changed != nullptr && !candidates.contains(changed)) {
      changed = changed->super;
    }
    if (changed == nullptr || !Revive(*klass->group)) return;
    const Ref mirror = MirrorOf(klass);
    redefinition_count.Set(mirror, redefinition_count.Get(mirror) + 1);
  });
}

}  // namespace

void Replace(Thread& thread, Candidates& candidates) {
  std::vector<Class*> classes;
  for (const auto& [klass, candidate] : candidates) {
    if (candidate.file != nullptr) classes.push_back(klass);
  }
  if (!classes.empty()) {
    compiler::RedefineClasses(thread, classes, [&] {
      for (Class* klass : classes) ReplaceVersion(*klass, candidates.at(klass));
      class_events.redefined.Post();
    });
  }
  OutdateReflection(candidates);
}

}  // namespace tenon::vm::agents
