// Finding classes by name, through their loaders.

#include "vm/classes/class_loading.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "classfile/boot_class_path.h"
#include "modules/module_entry.h"
#include "modules/module_graph.h"
#include "vm/classes/boot_path.h"
#include "vm/classes/class_builder.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/unloading.h"
#include "vm/classes/unseen_classes.h"
#include "vm/core/class_table.h"
#include "vm/core/symbols.h"
#include "vm/core/universe.h"
#include "vm/locks/monitors.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/identity_hash.h"
#include "vm/objects/known.h"
#include "vm/objects/objects.h"
#include "vm/objects/strings.h"
#include "vm/settings/class_options.h"

namespace tenon::vm {
namespace {

constexpr size_t kMaxDimensions = 255;

constexpr const char* kClassLoader = "java/lang/ClassLoader";
constinit KnownField<Ref> unnamed_module(kClassLoader, "unnamedModule");
constinit KnownField<Ref> parallel_lock_map(kClassLoader, "parallelLockMap");
constinit KnownMethod load_class(kClassLoader, "loadClass",
                                 "(Ljava/lang/String;)Ljava/lang/Class;");
constinit KnownClass platform_loader_class(
    "jdk/internal/loader/ClassLoaders$PlatformClassLoader");
constinit KnownClass application_loader_class(
    "jdk/internal/loader/ClassLoaders$AppClassLoader");

constinit Mutex new_loader_mutex;

Loader* NewLoader(Ref class_loader) {
  auto* loader = NewTopLevelMetadata<Loader>();
  loader->anchor = loader->Keep(class_loader);
  loader->is_privileged = platform_loader_class.HasInstance(class_loader);
  loader->modules = TheModuleGraph().NewTable(
      loader->arena, loader->is_privileged ? modules::LoaderKind::kPlatform
                                           : modules::LoaderKind::kOther);
  modules::ModuleEntry& unnamed = loader->modules->unnamed_module();
  const Ref module = unnamed_module.Get(class_loader);
  unnamed.set_vm_handle(reinterpret_cast<uintptr_t>(loader->Keep(module)));
  if (module) module.At<modules::ModuleEntry*>(pinned::kModuleEntry) = &unnamed;
  // Linking would hash them, at a time that depends on the archive.
  for (const Ref object : {class_loader, module}) {
    if (object) IdentityHash(*Thread::Current(), object);
  }
  if (loader->is_privileged || IsMakingArchive() ||
      application_loader_class.HasInstance(class_loader)) {
    AddPermanentLoader(*loader);
  } else {
    loader->as_loader = loader;
    MakeUnloadable(*loader);
  }
  return loader;
}

classfile::FoundClass FindBootClass(std::string_view name, Arena& arena) {
  Loader* boot = BootLoader();
  if (!TheModuleGraph().is_java_base_defined()) {
    return boot_class_path().FindInModule("java.base", name, arena);
  }
  const modules::PackageEntry* package =
      boot->modules->FindPackage(classfile::PackageOf(name));
  if (package != nullptr && package->module().is_named()) {
    return boot_class_path().FindInModule(package->module().name()->view(),
                                          name, arena);
  }
  if (class_options().boot_append_path.empty()) return {};
  return boot_class_path().FindAppended(name, arena);
}

Class* LoadBootClass(Thread& thread, std::string_view name) {
  Arena scratch;  // For a file that is not in the runtime image.
  const classfile::FoundClass found = FindBootClass(name, scratch);
  if (!found) return nullptr;
  Class* klass =
      DefineClass(thread, {.loader = BootLoader(),
                           .name = name,
                           .bytes = found.bytes,
                           .permanent = scratch.footprint() == Bytes(0),
                           .source = found.source,
                           .may_race = true});
  if (klass != nullptr && klass->package->location() == nullptr) {
    klass->package->set_location(Intern(found.source));
  }
  return klass;
}

Class* AskLoader(Thread& thread, Loader* loader, std::string_view name) {
  const Local object(thread, loader->java_object());
  const ObjectLock lock(
      thread, parallel_lock_map.Get(*object) ? Handle(nullptr) : object);
  // Whoever held the lock may have loaded it.
  if (Class* loaded = FindLoadedClass(loader, name)) return loaded;
  const Local java_name(thread,
                        NewString(thread, classfile::ExternalName(name)));
  if (!java_name) return nullptr;
  const Ref mirror = load_class.CallVirtual<Ref>(thread, object, java_name);
  if (!mirror || ClassOfMirror(mirror)->name->view() != name ||
      ClassOfMirror(mirror)->file == nullptr) {
    return nullptr;
  }
  return RecordLoadedClass(thread, loader, ClassOfMirror(mirror));
}

// `find_class` finds the innermost element type if it is a class; `array_of`
// adds a dimension. Null if the descriptor is malformed.
template <typename FindClass, typename ArrayOf>
Class* ArrayNamed(std::string_view descriptor, const FindClass& find_class,
                  const ArrayOf& array_of) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return nullptr;
  const std::string_view element = descriptor.substr(dimensions);
  const BasicType type = classfile::TypeOf(element);
  Class* klass = nullptr;
  if (element.size() == 1 && type < BasicType::kReference) {
    klass = PrimitiveClass(type);
  } else if (element.size() > 2 && element.front() == 'L' &&
             element.back() == ';' && element[1] != '[') {
    klass = find_class(classfile::ClassNameOf(element));
  }
  for (size_t i = 0; i < dimensions && klass != nullptr; ++i) {
    klass = array_of(klass);
  }
  return klass;
}

// The class above `klass` in the display.
Class* Widen(Thread& thread, Class* klass) {
  if (!klass->is_array()) return klass->super;
  Class* above = Widen(thread, klass->component);
  return above != nullptr ? ArrayClassOf(thread, above)
                          : known::object.IfLoaded();
}

}  // namespace

Loader* LoaderOf(Ref class_loader) {
  if (!class_loader) return BootLoader();
  const std::atomic_ref record(class_loader.At<Loader*>(pinned::kLoaderRecord));
  if (record.load() == nullptr) {
    MutexLock lock(new_loader_mutex);
    if (record.load() == nullptr) record = NewLoader(class_loader);
  }
  return record;
}

Class* FindLoadedClass(Loader* loader, std::string_view name) {
  if (name.starts_with('[')) {
    return ArrayNamed(
        name, [&](auto element) { return FindLoadedClass(loader, element); },
        [](Class* component) { return component->array_class.load(); });
  }
  return loader->Find(name);
}

Class* FindLoadedOrArchivedClass(Thread& thread, Loader* loader,
                                 std::string_view name) {
  Class* klass = FindByText(loader->classes, name);
  return klass != nullptr && Reveal(thread, klass) ? klass : nullptr;
}

Class* TryLoadClass(Thread& thread, Loader* loader, std::string_view name) {
  if (name.starts_with('[')) {
    return ArrayNamed(
        name,
        [&](auto element) { return TryLoadClass(thread, loader, element); },
        [&](Class* component) { return ArrayClassOf(thread, component); });
  }
  Class* loaded = FindLoadedOrArchivedClass(thread, loader, name);
  if (loaded != nullptr || thread.has_exception()) return loaded;
  return loader->is_boot() ? LoadBootClass(thread, name)
                           : AskLoader(thread, loader, name);
}

Class* LoadClass(Thread& thread, Loader* loader, std::string_view name) {
  if (Class* klass = TryLoadClass(thread, loader, name)) return klass;
  if (thread.has_exception() &&
      !IsPending(thread, Throwable::kClassNotFoundException)) {
    return nullptr;
  }
  const Local cause(thread, thread.TakeException());
  return Throw(thread, Throwable::kNoClassDefFoundError, name, cause);
}

Class* LoadType(Thread& thread, Loader* loader, std::string_view descriptor) {
  const BasicType type = classfile::TypeOf(descriptor);
  return type == BasicType::kReference
             ? LoadClass(thread, loader, classfile::ClassNameOf(descriptor))
             : PrimitiveClass(type);
}

Class* ArrayClassOf(Thread& thread, Class* component) {
  Class* existing = component->array_class.load(std::memory_order_acquire);
  if (existing != nullptr) return existing;
  if (!CheckStack(thread)) return nullptr;
  Class* above = Widen(thread, component);
  if (thread.has_exception()) return nullptr;
  Class* widened =
      above != nullptr ? ArrayClassOf(thread, above) : known::object.IfLoaded();
  if (widened == nullptr) return nullptr;
  return BuildArrayClass(thread, component, widened);
}

}  // namespace tenon::vm
