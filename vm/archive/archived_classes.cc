#include "vm/archive/archived_classes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "vm/archiver/archiver.h"
#include "vm/classes/access.h"
#include "vm/classes/class_filter.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/initialization.h"
#include "vm/core/string_chars.h"
#include "vm/core/symbols.h"
#include "vm/objects/known.h"
#include "vm/objects/known_fields.h"
#include "vm/objects/method_types.h"

namespace tenon::vm::archive {
namespace {

constinit KnownField<int32_t> member_flags("java/lang/invoke/MemberName",
                                           "flags");

struct OfferedLambda {
  const Class* caller;
  std::string key;
  const Class* proxy;
};

std::vector<OfferedLambda>& OfferedLambdas() {
  static auto* offered = new std::vector<OfferedLambda>;
  return *offered;
}

template <typename Matches>
ArchivedClass* Find(const Snapshot* snapshot, std::string_view name,
                    const Matches& matches) {
  if (snapshot == nullptr) return nullptr;
  const HeldSymbol symbol = snapshot->universe->symbols.Find(name);
  ArchivedClass* entry =
      symbol != nullptr ? snapshot->application_classes.Find(symbol) : nullptr;
  while (entry != nullptr && !matches(entry->file)) entry = entry->next;
  return entry;
}

ArchivedClass* FindByFile(const Snapshot* snapshot,
                          const classfile::ClassFile* wanted) {
  return Find(snapshot, wanted->name,
              [wanted](const auto* file) { return file == wanted; });
}

// With the caller's bytes, this is all that a lambda's class depends on.
std::string LambdaKey(Ref name, Ref factory_type, Ref method_type, Ref member,
                      Ref dynamic_type) {
  const Method* target = member.At<Method*>(pinned::kMemberTarget);
  const Class* interface = ClassesOfMethodType(factory_type).back();
  std::string key = absl::StrCat(
      ToUtf8(name), " ", target->holder->name->view(), ".",
      target->name->view(), target->descriptor->view(), " ",
      member_flags.Get(member),
      target->holder->is_interface() ? " interface" : "",
      interface->IsSubtypeOf(known::serializable.IfLoaded()) ? " serial" : "");
  for (const Ref type : {factory_type, method_type, dynamic_type}) {
    key += DescriptorOfMethodType(type);
  }
  return key;
}

void OfferLambda(Thread& /*thread*/, Class* caller, Ref name, Ref factory_type,
                 Ref method_type, Ref member, Ref dynamic_type, Class* proxy) {
  if (!member || caller->is_jdk) return;
  OfferedLambdas().push_back(
      {caller, LambdaKey(name, factory_type, method_type, member, dynamic_type),
       proxy});
}

Class* FindLambda(Thread& thread, Class* caller, Ref name, Ref factory_type,
                  Ref method_type, Ref member, Ref dynamic_type) {
  const ArchivedClass* archived = FindArchived(caller);
  if (archived == nullptr || !member) return nullptr;
  const std::string key =
      LambdaKey(name, factory_type, method_type, member, dynamic_type);
  const ArchivedLambda* lambda = archived->lambdas;
  while (lambda != nullptr && lambda->key != key) lambda = lambda->next;
  if (lambda == nullptr) return nullptr;

  Class* host = NestHostOf(thread, caller);
  if (host == nullptr) return nullptr;
  const Local domain(thread, known::class_domain.Get(MirrorOf(caller)));
  Class* proxy = DefineClass(thread, {.loader = caller->loader,
                                      .name = lambda->file->name,
                                      .bytes = lambda->file->bytes,
                                      .permanent = true,
                                      .source = "the archive",
                                      .protection_domain = domain,
                                      .hidden = true,
                                      .nest_host = host});
  return proxy != nullptr && InitializeClass(thread, proxy) ? proxy : nullptr;
}

// The JDK uses these two bits for lambdas alone. Its own archiving stays off.
int32_t Status(Thread& /*thread*/) {
  constexpr int32_t kOffersLambdas = 1;
  constexpr int32_t kAsksForLambdas = 16;
  return archive_options().share == Options::Share::kDump ? kOffersLambdas
                                                          : kAsksForLambdas;
}

constexpr NativeEntry kCds[] = {{"getCDSConfigStatus", kNative<Status>}};
constexpr NativeEntry kLambdas[] = {
    {"addToArchive", kNative<OfferLambda>},
    {"findFromArchive", kNative<FindLambda>},
};
constexpr NativeClass kClasses[] = {
    {"jdk/internal/misc/CDS", kCds},
    {"java/lang/invoke/LambdaProxyClassArchive", kLambdas},
};

}  // namespace

const ArchivedClass* FindArchived(const Class* klass) {
  return FindByFile(restored, klass->file);
}

void CollectApplicationClasses(Snapshot& snapshot, Arena& arena) {
  for (Loader* loader = universe->loaders; loader != nullptr;
       loader = loader->next) {
    for (const Class* klass = loader->defined; klass != nullptr;
         klass = klass->next_in_loader) {
      if (klass->file == nullptr || klass->is_jdk) continue;
      const Symbol* name = Intern(klass->file->name);
      auto& classes = snapshot.application_classes;
      classes.Insert(
          arena, name,
          arena.New<ArchivedClass>(ArchivedClass{
              klass->file, klass->verification, nullptr, classes.Find(name)}));
    }
  }
  for (const auto& [caller, key, proxy] : OfferedLambdas()) {
    ArchivedClass* archived = FindByFile(&snapshot, caller->file);
    archived->lambdas = arena.New<ArchivedLambda>(
        ArchivedLambda{arena.Copy(key), proxy->file, archived->lambdas});
  }
}

std::span<const NativeClass> ArchiveNatives() { return kClasses; }

ParsedClass FindParsedClass(Thread& /*thread*/,
                            const ClassDefinition& definition, Arena& /*arena*/,
                            ClassParser /*parse*/) {
  // Archived files were parsed as an application's.
  if (definition.loader->is_privileged || definition.honor_vm_annotations) {
    return {};
  }
  const ArchivedClass* archived =
      Find(restored, definition.name, [&](const auto* file) {
        return std::ranges::equal(file->bytes, definition.bytes);
      });
  if (archived == nullptr) return {};
  return {archived->file, archived->verification};
}

}  // namespace tenon::vm::archive
