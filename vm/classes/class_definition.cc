// Deriving a class from a class file (JVMS 5.3.5).

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "classfile/parser.h"
#include "modules/module_entry.h"
#include "vm/classes/access.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/class_filter.h"
#include "vm/classes/class_loading.h"
#include "vm/classes/event_classes.h"
#include "vm/classes/events.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/metadata_limit.h"
#include "vm/classes/metadata_size.h"
#include "vm/classes/unloading.h"
#include "vm/compiler/compiler.h"
#include "vm/core/events.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/settings/class_options.h"
#include "vm/settings/logs.h"

namespace tenon::vm {
namespace {

using classfile::ClassFile;
using classfile::ExternalName;

constinit KnownMethod add_class("java/lang/ClassLoader", "addClass",
                                "(Ljava/lang/Class;)V");

// The classes whose supertypes this thread is loading.
class InProgress {
 public:
  InProgress(const Loader* loader, std::string_view name)
      : loader_(loader), name_(name), outer_(std::exchange(innermost_, this)) {}
  InProgress(const InProgress&) = delete;
  InProgress& operator=(const InProgress&) = delete;
  ~InProgress() { innermost_ = outer_; }

  bool IsCircular() const {
    for (const InProgress* p = outer_; p != nullptr; p = p->outer_) {
      if (p->loader_ == loader_ && p->name_ == name_) return true;
    }
    return false;
  }

 private:
  static constinit inline thread_local InProgress* innermost_ = nullptr;

  const Loader* loader_;
  std::string_view name_;
  InProgress* outer_;
};

Throwable ThrowableFor(classfile::ParseError::Kind kind) {
  switch (kind) {
    case classfile::ParseError::Kind::kUnsupportedClassVersionError:
      return Throwable::kUnsupportedClassVersionError;
    case classfile::ParseError::Kind::kNoClassDefFoundError:
      return Throwable::kNoClassDefFoundError;
    default:
      return Throwable::kClassFormatError;
  }
}

const ClassFile* Parse(Thread& thread, const ClassDefinition& definition,
                       ClassDraft& draft) {
  Loader* loader = definition.loader;
  Arena* apart = class_options().class_file_arena;
  Arena& arena = apart != nullptr ? *apart : draft.arena();
  const Bytes used_before = arena.used();
  classfile::ByteSpan bytes = definition.bytes;
  classfile::ByteSpan shared;
  if (apart != nullptr) {
    bytes = arena.Copy(bytes);
  } else if (!definition.permanent) {
    // If the pool is too broken for that, the parser says how.
    shared = draft.ShareText(bytes);
  }
  const classfile::ParseResult result = classfile::Parse(
      shared.empty() ? bytes : shared, arena,
      {.trusted = loader->is_boot() && !class_options().verify_jdk,
       .vm_annotations =
           loader->is_privileged || definition.honor_vm_annotations,
       .preview_enabled = class_options().enable_preview,
       .has_shared_text = !shared.empty(),
       .name = definition.name});
  ClassFile* file = result.class_file;
  if (file == nullptr) {
    return Throw(thread, ThrowableFor(result.error.kind), result.error.message);
  }
  if (!definition.hidden && !definition.name.empty() &&
      definition.name != file->name) {
    return Throw(
        thread, Throwable::kNoClassDefFoundError,
        absl::StrCat(definition.name, " (wrong name: ", file->name, ")"));
  }
  if (!loader->is_privileged && file->name.starts_with("java/")) {
    return Throw(thread, Throwable::kSecurityException,
                 absl::StrCat("Prohibited package name: ",
                              ExternalName(classfile::PackageOf(file->name))));
  }
  if (apart != nullptr) {
    RecordFootprint(*file, arena.used() - used_before, definition);
  }
  return file;
}

Class* LoadSupertype(Thread& thread, Loader* loader, const ClassFile& file,
                     uint16_t index, bool as_interface) {
  Class* super =
      LoadClass(thread, loader, file.constant_pool.ClassNameAt(index));
  if (super == nullptr) return nullptr;
  const auto refuse = [&](const auto&... parts) {
    return Throw(thread, Throwable::kIncompatibleClassChangeError,
                 absl::StrCat("class ", ExternalName(file.name), parts...));
  };
  if (as_interface && !super->is_interface()) {
    return refuse(" can not implement ", super->ExternalName(),
                  ", because it is not an interface (", DescribePlace(super),
                  ")");
  }
  if (!as_interface && super->is_interface()) {
    return refuse(" has interface ", super->ExternalName(), " as super class");
  }
  if (super->Is(classfile::kAccFinal)) {
    return refuse(" cannot inherit from final class ", super->ExternalName());
  }
  return super;
}

bool IsPermitted(const Class* klass, const Class* super) {
  const classfile::IndexTable permitted = super->file->permitted_subclasses;
  if (!permitted.present()) return true;
  if (klass->module() != super->module() ||
      (!klass->Is(classfile::kAccPublic) && !klass->IsInSamePackageAs(super))) {
    return false;
  }
  for (const uint16_t index : permitted) {
    if (super->pool().ClassNameAt(index) == klass->name->view()) return true;
  }
  return false;
}

bool CheckSupertype(Thread& thread, Class* klass, Class* super) {
  if (!IsPermitted(klass, super)) {
    const char* relation = !super->is_interface() ? "inherit from sealed class"
                           : klass->is_interface()
                               ? "extend sealed interface"
                               : "implement sealed interface";
    return Throw(thread, Throwable::kIncompatibleClassChangeError,
                 absl::StrCat("class ", klass->ExternalName(), " cannot ",
                              relation, " ", super->ExternalName()));
  }
  const std::optional<std::string> problem = ClassAccessProblem(klass, super);
  if (!problem) return true;
  if (super->Is(classfile::kAccPublic)) {
    return Throw(
        thread, Throwable::kIllegalAccessError,
        absl::StrCat(super->is_interface() ? "superinterface check failed: "
                                           : "superclass access check failed: ",
                     *problem));
  }
  const char* role = super->is_interface() ? "superinterface"
                     : super->Is(classfile::kAccAbstract)
                         ? "abstract superclass"
                         : "superclass";
  return Throw(
      thread, Throwable::kIllegalAccessError,
      absl::StrCat("class ", klass->ExternalName(), " cannot access its ", role,
                   " ", super->ExternalName(), " (",
                   DescribePlaces(klass, super), ")"));
}

// Its loader might answer with another class of that name, so it is not asked.
bool ExtendsItself(const ClassFile& file) {
  for (const uint16_t index : file.interfaces) {
    if (file.constant_pool.ClassNameAt(index) == file.name) return true;
  }
  return file.super_name() == file.name;
}

struct Supertypes {
  Class* super = nullptr;
  std::span<Class*> interfaces;
};

// Returns false if it throws.
bool LoadSupertypes(Thread& thread, const ClassDefinition& definition,
                    ClassDraft& draft, const ClassFile& file,
                    Supertypes& loaded) {
  Loader* loader = definition.loader;
  auto& [super, interfaces] = loaded;
  const InProgress progress(loader, file.name);
  if (!definition.hidden && (progress.IsCircular() || ExtendsItself(file))) {
    return Throw(thread, Throwable::kClassCircularityError, file.name);
  }
  interfaces = draft.arena().NewArray<Class*>(file.interfaces.size());
  for (size_t i = 0; i < interfaces.size(); ++i) {
    interfaces[i] = LoadSupertype(thread, loader, file, file.interfaces[i],
                                  /*as_interface=*/true);
    if (interfaces[i] == nullptr) return false;
  }
  if (file.super_class_index != 0) {
    super = LoadSupertype(thread, loader, file, file.super_class_index,
                          /*as_interface=*/false);
    if (super == nullptr) return false;
  }
  return true;
}

// Returns no file if it throws.
ParsedClass AmendEventClass(Thread& thread, ClassDefinition definition,
                            ClassDraft& draft, const ClassFile& file,
                            ParsedClass unchanged) {
  const std::string amended = AmendedEventClass(file);
  if (amended.empty()) return unchanged;
  definition.bytes = {reinterpret_cast<const uint8_t*>(amended.data()),
                      amended.size()};
  definition.permanent = false;
  return {Parse(thread, definition, draft)};
}

Class* Derive(Thread& thread, const ClassDefinition& definition,
              ClassDraft& draft, const ClassFile& file,
              const Supertypes& supertypes) {
  const auto [super, interfaces] = supertypes;
  Class* klass =
      BuildClass(thread, draft, &file, definition.hidden, super, interfaces);
  if (klass == nullptr) return nullptr;
  if (super != nullptr && !CheckSupertype(thread, klass, super)) return nullptr;
  for (Class* interface : interfaces) {
    if (!CheckSupertype(thread, klass, interface)) return nullptr;
  }
  return klass;
}

Class* RefuseDuplicate(Thread& thread, const ClassDefinition& definition,
                       const Class* klass, Class* earlier) {
  if (definition.may_race) return earlier;
  return Throw(thread, Throwable::kLinkageError,
               absl::StrCat("loader ", definition.loader->Describe(),
                            " attempted duplicate ",
                            klass->is_interface() ? "interface" : "class",
                            " definition for ", klass->ExternalName(), ". (",
                            DescribePlace(earlier), ")"));
}

// Returns the class that has the name now. If that is not `klass`, the draft is
// still one, and nothing has seen it.
Class* Publish(Thread& thread, const ClassDefinition& definition,
               ClassDraft& draft, Class* klass) {
  Loader* loader = definition.loader;
  if (Class* earlier = FindLoadedClass(loader, klass->name->view())) {
    if (!definition.hidden) return earlier;
  }
  compiler::OnClassDefined(thread, klass);
  const Local mirror(thread,
                     NewMirror(thread, klass, definition.protection_domain,
                               definition.class_data));
  if (thread.has_exception()) return nullptr;
  const auto complete = [&] { draft.Complete(*mirror); };
  if (!definition.hidden) {
    return RecordLoadedClass(thread, loader, klass, complete);
  }
  complete();
  return klass;
}

bool IsJdk(const ClassDefinition& definition,
           const modules::ModuleEntry& module) {
  constexpr std::string_view kImage = "jrt:";
  if (!module.is_named() || !class_options().patched_modules.empty()) {
    return false;
  }
  if (definition.loader->is_boot()) {
    return definition.hidden || definition.permanent;
  }
  // A linked image holds an application's modules too.
  const std::string_view name = module.name()->view();
  return (name.starts_with("java.") || name.starts_with("jdk.")) &&
         module.location() != nullptr &&
         module.location()->view().starts_with(kImage) &&
         (definition.hidden || definition.source.starts_with(kImage));
}

void LogDefinition(const Class* klass, std::string_view source) {
  const Log& log = logs.classes;
  if (!log.enabled()) return;
  log.Info("class,load", "%s source: %s", klass->ExternalName().c_str(),
           std::string(source).c_str());
}

Class* DefineIn(Thread& thread, const ClassDefinition& definition,
                ClassGroup& group) {
  Loader* loader = definition.loader;
  ClassDraft draft(loader, group);
  const ClassFile* with_bytes = nullptr;  // What an agent has changed has none.
  ParsedClass parsed = FilterClass(
      thread, definition, draft.arena(), [&](const ClassDefinition& given) {
        return with_bytes = Parse(thread, given, draft);
      });
  Supertypes supertypes;
  if (parsed.file == nullptr ||
      !LoadSupertypes(thread, definition, draft, *parsed.file, supertypes)) {
    return nullptr;
  }
  if (IsEventClass(supertypes.super) && !definition.hidden) {
    parsed = AmendEventClass(thread, definition, draft,
                             with_bytes != nullptr ? *with_bytes : *parsed.file,
                             parsed);
  }
  const auto [file, verification] = parsed;
  if (file == nullptr) return nullptr;
  Class* klass = Derive(thread, definition, draft, *file, supertypes);
  if (klass == nullptr) return nullptr;
  if (definition.hidden) {
    klass->nest_host =
        definition.nest_host != nullptr ? definition.nest_host : klass;
    group.DependOn(*klass->nest_host.load()->group);
  }
  klass->verification = verification;
  klass->is_jdk = IsJdk(definition, *klass->module());
  Class* published = Publish(thread, definition, draft, klass);
  if (published == nullptr) return nullptr;
  if (published != klass) {
    return RefuseDuplicate(thread, definition, klass, published);
  }
  if (file->footprint != 0) ChargeForArchivedFile(group, *file);
  events.class_defined.Post(klass);
  LogDefinition(klass, definition.source);
  if (!definition.hidden && !loader->is_boot()) {
    const Local object(thread, loader->java_object());
    const Local mirror(thread, MirrorOf(klass));
    add_class.Call(thread, object, mirror);
  }
  if (thread.has_exception()) return nullptr;
  class_events.loaded.Post(thread, klass);
  return klass;
}

}  // namespace

Class* DefineClass(Thread& thread, const ClassDefinition& definition) {
  if (!CheckMetadataLimit(thread, definition.loader)) return nullptr;
  if (!CheckStack(thread)) return nullptr;
  const bool is_alone = definition.may_unload_alone && !IsMakingArchive();
  ClassGroup& group = is_alone ? *new ClassGroup(nullptr) : *definition.loader;
  const GroupPin pin = is_alone ? MakeUnloadable(group) : GroupPin(group);
  Class* klass = DefineIn(thread, definition, group);
  NoteGrowth(thread, group);
  return klass;
}

}  // namespace tenon::vm
